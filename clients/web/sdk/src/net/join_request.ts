// Sees a join through a cluster's redirects, and through the time that its room is between nodes.
import { OrreryError } from "../error.js";
import type * as pb from "../generated/orrery/v1/protocol_pb.js";
import { BackOff } from "./back_off.js";
import type { Link, Search } from "./link.js";
import type { Request, Requests } from "./requests.js";
import { SEARCH_MS } from "./route.js";
import { errorOf } from "./wire.js";

interface Outcome {
    /** `sentMs` is that of the try that succeeded. */
    joined(reply: pb.Reply, sentMs: number): void;
    refused(error: OrreryError): void;
}

export class JoinRequest implements Request, Search {
    readonly repeatable = true;
    readonly holdsBackOthers = true;
    readonly backOff = new BackOff();
    sentMs = 0;
    #untilMs: number | undefined;

    constructor(
        readonly bytes: Uint8Array,
        private readonly link: Link,
        private readonly requests: Requests,
        private readonly outcome: Outcome,
    ) {}

    accept(reply: pb.Reply): void {
        this.#endSearch();
        this.outcome.joined(reply, this.sentMs);
    }

    refuse(error: OrreryError): void {
        this.#endSearch();
        this.outcome.refused(error);
    }

    refusedByServer(refusal: pb.Error): void {
        const said = errorOf(refusal);
        const obstacle = said.code === "moved" ? this.link.route.follow(refusal.redirect) : said;
        if (obstacle && (obstacle.code !== "unavailable" || this.#isLate())) {
            this.refuse(obstacle);
            return;
        }
        this.#untilMs ??= performance.now() + SEARCH_MS;
        this.link.search = this;
        if (obstacle && !this.link.route.atNode) {
            this.link.route.settle();
            this.requests.repeatAfter(this, this.backOff.brieflyMs());
            return;
        }
        // A node that cannot say where the room is may be the one that is cut off, so ask elsewhere.
        this.requests.repeatElsewhere(this, () => {
            if (obstacle) this.link.drop(obstacle);
            else this.link.hop(said);
        });
    }

    failed(cause: OrreryError): void {
        if (!this.#isLate()) return;
        const error = new OrreryError("unavailable", cause.message);
        this.requests.withdraw(this);
        this.refuse(error);
    }

    #isLate(): boolean {
        return performance.now() >= (this.#untilMs ?? Infinity);
    }

    #endSearch(): void {
        if (this.link.search === this) this.link.search = undefined;
        this.link.route.settle();
    }
}
