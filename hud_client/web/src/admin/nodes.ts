/** The console's list of a cluster's nodes. A single server has none, and shows nothing of it. */
import { byId, counted, percent, setText } from "../dom";
import { confirmThen } from "./question";
import type { ClusterNode, NodeList } from "./state";
import { fillTable } from "./tables";

export type Drain = (node: ClusterNode, on: boolean) => void;

export function addressOf({ url }: ClusterNode): string {
  return url.replace(/^https?:\/\//, "");
}

/** The gravest thing that is wrong with it, as it follows "The node at ...". */
function ailmentOf({ answers, has_database, rezzers }: ClusterNode): string | null {
  if (!answers) return "does not answer";
  if (!has_database) return "is without the database";
  return rezzers ? null : "has no rezzer ready";
}

function noteOn(node: ClusterNode): string {
  const states = [ailmentOf(node), node.draining && "draining", node.main && "has the main room"];
  const figures = node.answers
    ? `${counted(node.rezzers ?? 0, "rezzer")} · took ${node.rooms_taken}, gave ${node.rooms_given}`
    : "";
  return [states.filter(Boolean).join(" · "), figures].filter(Boolean).join("\n");
}

function waitingText(waiting: string[]): string {
  const names = waiting.map((room) => room || "the main room");
  return names.length ? `Waiting for a node: ${names.join(", ")}.` : "";
}

export function showNodes({ nodes, waiting }: NodeList, drain: Drain): void {
  byId("cluster").hidden = !nodes.length;
  const byAddress = [...nodes].sort((a, b) => a.url.localeCompare(b.url));
  const rows = byAddress.map((node) => {
    const question = `Drain ${addressOf(node)}? Its rooms move to other nodes, and it takes no new ones.`;
    return {
      key: node.id,
      cells: [addressOf(node), `${node.rooms.length} / ${node.most_rooms}`, percent(node.busy)],
      note: noteOn(node),
      color: ailmentOf(node) ? "#ff8585" : node.draining ? "#ffc857" : undefined,
      action: node.draining ? "Restore" : "Drain",
      press: () => (node.draining ? drain(node, false) : confirmThen(question, "Drain it", () => drain(node, true))),
    };
  });
  fillTable("nodes", rows);
  setText(
    "node-count",
    `${counted(nodes.length, "node")}. Load is the server's share of a core. ${waitingText(waiting)}`,
  );
}

export function nodeTroubles({ nodes, waiting }: NodeList): string[] {
  if (nodes.length && nodes.every((node) => node.has_database === false)) {
    return ["The database is away. Fights go on, and no room opens or moves."];
  }
  const ailing = nodes.filter(ailmentOf).map((node) => `The node at ${addressOf(node)} ${ailmentOf(node)}.`);
  return waiting.length ? [...ailing, waitingText(waiting)] : ailing;
}
