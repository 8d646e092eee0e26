export const loadReplay = (): Promise<typeof import('./replay.js')> => import('./replay.js');
