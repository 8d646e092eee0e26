import { ApprovalFiles, type ApprovalRequest } from '../policy/approvals.js';
import { logCommand } from '../storage/history.js';

/** Gives the owner's answer to a request that waits, and returns what to tell them. */
export function answerRequest(
  request: ApprovalRequest | undefined,
  isApproved: boolean,
  onProblem: (text: string) => void,
): string {
  if (!request || !new ApprovalFiles().answer(request.id, isApproved ? 'approved' : 'declined'))
    return 'It is no longer waiting, so your answer has no effect.';
  if (isApproved) return 'Approved, once, for the next ten minutes.';
  const { logged: line, caller, terminal, where, cwd } = request;
  if (line) logCommand({ line, caller, terminal, where, cwd, by: 'agent', decision: 'declined' }, onProblem);
  return 'Declined.';
}
