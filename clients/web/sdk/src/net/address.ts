// Turns the address that a user gives into the URL to dial.
import { invalid } from "../mapping.js";

export function socketUrl(address: string | URL): URL {
    const text = String(address).trim();
    const withScheme = text.includes("://") ? text : `ws://${text}`;
    const refusal = invalid("address", "must start with http, https, ws, wss or tcp, and a host");
    let url: URL;
    try {
        url = new URL(withScheme);
    } catch {
        throw refusal;
    }
    if (!/^(https?|wss?|tcp):$/.test(url.protocol) || !url.hostname) throw refusal;
    url.hash = "";
    if (url.protocol.startsWith("http")) {
        // Beside the page, so that it works under a proxy's prefix.
        url = new URL("ws", url);
        url.protocol = url.protocol.replace("http", "ws");
    } else if (url.protocol !== "tcp:" && url.pathname === "/") {
        url.pathname = "/ws";
    }
    return url;
}
