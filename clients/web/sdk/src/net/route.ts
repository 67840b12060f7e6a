// Chooses where to dial: the address that the user gave, or a node that a redirect named.
import { OrreryError } from "../error.js";
import type { Redirect } from "../generated/orrery/v1/protocol_pb.js";

/** How long a room may be sought among the nodes: twice what a failover takes. */
export const SEARCH_MS = 10_000;
/** Nodes that disagree on a room's owner would pass a client around as fast as it can connect. */
const MAX_HOPS = 8;

function parsed(text: string, base?: URL): URL | undefined {
    try {
        return new URL(text, base);
    } catch {
        return undefined;
    }
}

function unusable(why: string): OrreryError {
    return new OrreryError("moved", `the room is on another node, ${why}`);
}

export class Route {
    #node: URL | undefined;
    #atNode = false;
    /** Redirects in a row. */
    #hops = 0;

    constructor(private readonly first: URL) {}

    get url(): URL {
        return (this.#atNode ? this.#node : undefined) ?? this.first;
    }

    get atNode(): boolean {
        return this.#atNode;
    }

    get hasTwoAddresses(): boolean {
        return this.#node !== undefined;
    }

    get hasHopped(): boolean {
        return this.#hops > 0;
    }

    /** Gives the obstacle, if there is one. It is `unavailable` if a later try may do better. */
    follow(redirect: Redirect | undefined): OrreryError | undefined {
        if (!redirect || this.#hops >= MAX_HOPS) {
            const words = "the cluster's nodes do not agree on where the room is";
            return new OrreryError("unavailable", words);
        }
        const node = this.#urlOf(redirect);
        if (node instanceof OrreryError) return node;
        this.#node = node;
        this.#atNode = true;
        this.#hops++;
        return undefined;
    }

    /** Makes a hop to the first address, unless it is one too many. */
    startOver(): boolean {
        if (this.#hops >= MAX_HOPS) return false;
        this.#atNode = false;
        this.#hops++;
        return true;
    }

    /** After a failure: changes to the other address, if there are two. */
    alternate(): void {
        this.#atNode = !this.#atNode && this.hasTwoAddresses;
        this.#hops = 0;
    }

    /** A node has answered with something other than a redirect. */
    settle(): void {
        this.#hops = 0;
    }

    #urlOf(redirect: Redirect): URL | OrreryError {
        if (this.first.protocol === "tcp:") {
            const url = parsed(`tcp://${redirect.address}`);
            return url?.hostname ? url : unusable("for which the server gave no TCP address");
        }
        const url = redirect.url ? parsed(redirect.url, this.first) : undefined;
        if (!url || !/^wss?:$/.test(url.protocol)) {
            return unusable("for which the server gave no WebSocket URL");
        }
        const isSecure = [this.first, this.url].some(({ protocol }) => protocol === "wss:");
        if (isSecure && url.protocol === "ws:") return unusable(`and ${url.href} is not encrypted`);
        url.hash = "";
        return url;
    }
}
