import type { Point, Zoom } from './zoom.js';

/** A finger has to move this far down before that is a swipe and no tap. */
const SWIPE_PX = 24;
const PIXELS_PER_DOUBLING = 400;
const PIXELS_PER_LINE = 16;

export interface GestureListeners {
  /** The wheel is the program's, or moves through a recording's own scrollback. */
  passesWheel(): boolean;
  /** The person pulls the top of the screen down by this many pixels, to see what came before. */
  onScrollBack(pixels: number): void;
}

const middleOf = ([one, other]: Touch[]): Point => ({
  x: ((one?.clientX ?? 0) + (other?.clientX ?? 0)) / 2,
  y: ((one?.clientY ?? 0) + (other?.clientY ?? 0)) / 2,
});

const distanceOf = ([one, other]: Touch[]): number =>
  one && other ? Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) : 0;

/** The wheel, a swipe and a pinch on the screen. Panning is left to the browser. */
export function followGestures(frame: HTMLElement, zoom: Zoom, listeners: GestureListeners): void {
  let distance = 0;
  let swipe: { from: Point; isOn: boolean } | undefined;

  function onWheel(event: WheelEvent): void {
    const { ctrlKey, deltaX, deltaY, deltaMode, clientX: x, clientY: y } = event;
    const pixels = deltaY * (deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
    if (!ctrlKey && listeners.passesWheel()) return;
    // xterm.js would turn it into keys.
    event.stopPropagation();
    if (ctrlKey) {
      event.preventDefault();
      zoom.scale(2 ** (-pixels / PIXELS_PER_DOUBLING), { x, y });
    } else if (-deltaY > Math.abs(deltaX) && !zoom.canPanUp) listeners.onScrollBack(-pixels);
  }

  function onTouchStart({ touches }: TouchEvent): void {
    const [{ clientX: x = 0, clientY: y = 0 } = {}] = touches;
    distance = distanceOf([...touches]);
    swipe = touches.length === 1 && !zoom.canPanUp ? { from: { x, y }, isOn: false } : undefined;
  }

  function onTouchMove(event: TouchEvent): void {
    const touches = [...event.touches];
    const [{ clientX: x = 0, clientY: y = 0 } = {}] = touches;
    if (distance > 0 && touches.length > 1) {
      if (event.cancelable) event.preventDefault();
      zoom.scale(distanceOf(touches) / distance, middleOf(touches));
      distance = distanceOf(touches);
    } else if (
      swipe &&
      (swipe.isOn || y - swipe.from.y > Math.max(SWIPE_PX, 2 * Math.abs(x - swipe.from.x)))
    ) {
      listeners.onScrollBack(y - swipe.from.y);
      swipe = { from: { x, y }, isOn: true };
    }
  }

  frame.addEventListener('wheel', onWheel, { capture: true, passive: false });
  frame.addEventListener('touchstart', onTouchStart, { passive: true });
  frame.addEventListener('touchmove', onTouchMove, { passive: false });
}
