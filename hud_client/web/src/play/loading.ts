/** The bar that fills while a game's pictures and sounds arrive. */
import { byId } from "../dom";

export function showLoading(share: number): void {
  const bar = byId<HTMLProgressElement>("loading");
  if (bar.hidden !== share >= 1) bar.hidden = share >= 1;
  if (!bar.hidden) bar.value = share;
}
