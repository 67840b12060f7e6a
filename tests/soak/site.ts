// The server under soak, the ways to reach it, and the counts of what has been done to it.
import { join } from "node:path";
import { type Server, startServer } from "../../clients/testing/server";
import { setting } from "../../clients/testing/setting";
import { type Client, connect } from "../../clients/web/sdk/src/index";
import { scratchPath } from "../e2e/operator";

/** Small enough that retention is at work well before the warm-up ends. */
const KEPT_RECORDINGS = "4MiB";

/** The `turn`th of all combinations, where the choices that come first have `stride` of them. */
export function pick<Item>(items: readonly Item[], turn: number, stride = 1): Item {
    return items[Math.floor(turn / stride) % items.length] as Item;
}

export class Site {
    readonly counts = new Map<string, number>();
    #serial = 0;

    private constructor(
        readonly server: Server,
        readonly dataFolder: string,
    ) {}

    static async open(variables: Record<string, string> = {}): Promise<Site> {
        const data = scratchPath("data");
        const game = join(setting("ORRERY_TEST_SOURCE_DIR"), "server/scenes/ball.json");
        const server = await startServer(
            [
                ...["--threads", "2", "--template", `ball=${game}`, "--room", `match=${game}`],
                ...["--data", data, "--record", "--keep-recordings-bytes", KEPT_RECORDINGS],
            ],
            variables,
        );
        return new Site(server, data);
    }

    get tcpPort(): number {
        return Number(this.server.address.split(":")[1]);
    }

    /** No name is used twice, so that whatever the server keeps by name would pile up. */
    serial(): number {
        return ++this.#serial;
    }

    count(what: string): void {
        this.counts.set(what, (this.counts.get(what) ?? 0) + 1);
    }

    portFor(turn: number): number {
        return pick([this.tcpPort, this.server.httpPort], turn);
    }

    /** A new user, by TCP on even turns and by WebSocket on odd ones. */
    connect(turn: number, { port = this.portFor(turn), resumes = false } = {}): Promise<Client> {
        this.count(pick(["clients by TCP", "clients by WebSocket"], turn));
        return connect(`${pick(["tcp", "http"], turn)}://127.0.0.1:${port}`, {
            user: `user-${this.serial()}`,
            reconnectForMs: resumes ? 60_000 : 0,
            timeoutMs: 60_000,
        });
    }
}
