/** One login serves one tab. Two would take the connection from each other for ever. */
import type { Ticket } from "../lib";

const ANSWER_MS = 200;

/** A duplicated tab inherits the login, and the newer one keeps it. */
export function claimForThisTab(credentials: Ticket, onLost: () => void): BroadcastChannel {
  const tabs = new BroadcastChannel(credentials.player);
  tabs.postMessage("mine");
  tabs.onmessage = ({ data }) => {
    if (data === "mine") onLost();
    if (data === "in use?") tabs.postMessage("in use");
  };
  return tabs;
}

export async function isInAnotherTab(credentials: Ticket): Promise<boolean> {
  const tabs = new BroadcastChannel(credentials.player);
  const isInUse = await new Promise<boolean>((resolve) => {
    tabs.onmessage = () => resolve(true);
    tabs.postMessage("in use?");
    setTimeout(() => resolve(false), ANSWER_MS);
  });
  tabs.close();
  return isInUse;
}
