/** The MQTT connection, and the login that lets a reloaded page be the same player. */
import { decode, encode } from "@msgpack/msgpack";
import mqtt, { type MqttClient } from "mqtt";
import { remembered } from "../dom";
import { api } from "./api";
import type { Answer, FromHud, Ticket, View } from "./generated";
import { unpackView } from "./wire";

// A broker that has just restarted may refuse a good login once or twice.
const REFUSALS_BELIEVED = 6;

/** Kept for the tab, not the browser: two tabs are two players. */
export function savedTicket(): Ticket | null {
  return JSON.parse(remembered("sessionStorage", "ticket") || "null");
}

export async function join(name: string, code: string): Promise<Ticket> {
  const saved = savedTicket();
  const ticket = await api<Ticket>("join", { name, code, player: saved?.player, password: saved?.password });
  remembered("sessionStorage", "ticket", JSON.stringify(ticket));
  remembered("localStorage", "name", ticket.name);
  return ticket;
}

export class Connection {
  private client: MqttClient;

  constructor(
    private ticket: Ticket,
    onMessage: (message: View | Answer) => void,
    onEnd: (why: string) => void,
  ) {
    let refusals = 0;
    // A duplicated tab inherits the login, and the two would take the connection from each other for ever.
    const tabs = new BroadcastChannel(ticket.player);
    const giveUp = (why = "The server has shut this player out. You can join again.") => {
      tabs.close();
      this.client.end(true);
      remembered("sessionStorage", "ticket", "");
      onEnd(why);
    };
    tabs.postMessage("mine");
    tabs.onmessage = () => giveUp("Your player has moved to another tab. You can join here as a new one.");
    this.client = mqtt.connect(ticket.ws_url, {
      username: ticket.player,
      password: ticket.password,
      clientId: ticket.player,
      keepalive: 10,
      connectTimeout: 4000,
      reconnectPeriod: 500,
      reconnectOnConnackError: true,
      // Otherwise inputs from before an outage would be replayed after it.
      queueQoSZero: false,
    });
    this.client.on("connect", () => {
      refusals = 0;
      this.client.subscribe(ticket.topics.receive);
    });
    this.client.on("error", (error) => {
      if ("code" in error && [4, 5].includes(Number(error.code)) && ++refusals === REFUSALS_BELIEVED) giveUp();
    });
    this.client.on("message", (_topic, payload) => {
      const message = decode(payload) as Record<string, unknown>;
      if (message.t === "view") onMessage(unpackView(message));
      if (message.t === "answer") onMessage(message as unknown as Answer);
      if (message.t === "shut_out") giveUp();
    });
  }

  get up(): boolean {
    return this.client.connected;
  }

  send(message: FromHud): void {
    if (this.up) this.client.publish(this.ticket.topics.send, encode(message) as Buffer);
  }
}
