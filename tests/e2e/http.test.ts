// The real server's HTTP, against RFC 9110 and 9112. tests/unit/server/http_test.c has its clocks.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { startServer } from "../../clients/testing/server";
import { type Answer, type Fields, handshake, RawClient, request } from "./raw_client";

const FRIEND = "https://friend.example";
const server = await startServer([
    ...["--allow-host", "play.example", "--allow-origin", `${FRIEND}:443/`],
    ...["--handshake-timeout-ms", "600000"],
]);
after(() => server.stop());

const open = () => new RawClient(server.httpPort);

async function ask(text: string): Promise<Answer> {
    const client = open().send(text);
    const answer = await client.answer(text.split(" ")[0]);
    client.socket.destroy();
    return answer;
}

function causeOf(answer: Answer): string {
    assert.equal(answer.headers["content-type"], "application/json");
    const text = new TextDecoder("utf-8", { fatal: true }).decode(answer.body);
    return (JSON.parse(text) as { message: string }).message;
}

/** A request whose line and headers have exactly this many bytes. */
function ofSize(size: number): string {
    const padding = size - request("GET /", { Cookie: "" }).length;
    return request("GET /", { Cookie: "c".repeat(padding) });
}

const withLine = (line: string) => `GET / HTTP/1.1\r\nHost: localhost\r\n${line}\r\n\r\n`;

const faults: [what: string, text: string, status: number, cause: RegExp][] = [
    ["the start of a TLS handshake", "\x16\x03\x01\x02\x00\x01", 400, /not HTTP/],
    ["an unknown method", request("BREW /"), 501, /method/],
    ["version 2.0", "GET / HTTP/2.0\r\nHost: localhost\r\n\r\n", 505, /HTTP\/1\.1/],
    ["no Host", request("GET /", { Host: undefined }), 400, /no Host/],
    ["a second Host", withLine("host: localhost"), 400, /two Host/],
    ["a Host with a path", request("GET /", { Host: "localhost/x" }), 400, /Host must/],
    ["a second Origin", withLine("Origin: null\r\nOrigin: null"), 400, /two Origin/],
    ["a space before a colon", withLine("Content-Length : 0"), 400, /header/],
    ["a header with no colon", withLine("Accept"), 400, /header/],
    ["NUL in a header", withLine("Accept: \0"), 400, /header/],
    ["a control character in a header", withLine("Accept: \x01"), 400, /header/],
    ["a bare CR in a header", withLine("Accept: a\rb"), 400, /not HTTP/],
    ["a bare CR for its blank line", "GET / HTTP/1.1\r\nHost: localhost\r\n\rx", 400, /CR LF/],
    ["bare LFs", "GET / HTTP/1.1\nHost: localhost\n\n", 400, /CR LF/],
    ["a negative length", withLine("Content-Length: -1"), 400, /length/],
    ["a length of 2^64", withLine("Content-Length: 18446744073709551616"), 400, /length/],
    ["two lengths", withLine("Content-Length: 1\r\nContent-Length: 2"), 400, /length/],
    [
        "both a length and chunks",
        withLine("Content-Length: 1\r\nTransfer-Encoding: chunked"),
        400,
        /length/,
    ],
    ["a last coding that is not chunked", withLine("Transfer-Encoding: gzip"), 400, /length/],
    ["an unknown coding", withLine("Transfer-Encoding: gzip, chunked"), 501, /chunked/],
    ["an unknown expectation", withLine("Expect: tea"), 417, /100-continue/],
    ["a broken escape", request("GET /%4"), 400, /escape/],
    ["an escaped NUL", request("GET /%00"), 400, /%00/],
    ["a user in its target", request("GET http://ann@localhost/"), 400, /target/],
    ["a target of 8,193 bytes", request(`GET /${"a".repeat(8192)}`), 414, /8192/],
    ["a head of 16,385 bytes", ofSize(16385), 431, /16384/],
    ["a head of 1 MiB", ofSize(1 << 20), 431, /16384/],
    ["5,000 small headers", withLine("a: b\r\n".repeat(5000).trim()), 431, /16384/],
];
for (const [what, text, status, cause] of faults) {
    test(`a request with ${what} gets ${status}, and what follows it is not read`, async () => {
        const client = open().send(text, request("GET /"));
        const answer = await client.answer();
        assert.equal(answer.status, status);
        assert.match(causeOf(answer), cause);
        assert.equal(answer.headers.connection, "close");
        await client.expectEnd();
    });
}

const oddities: [what: string, text: string][] = [
    ["a head of 16,384 bytes", ofSize(16384)],
    ["a target of 8,192 bytes", request(`GET /?${"a".repeat(8190)}`)],
    ["an empty line before it", `\r\n${request("GET /")}`],
    ["an empty header", withLine("Accept:")],
    ["spaces around a value", "GET / HTTP/1.1\r\nhOsT: \t localhost \t\r\n\r\n"],
    ["escapes in its path", request("GET /%69ndex%2ehtml")],
    ["a whole URL, which outranks Host", request("GET http://localhost", { Host: "a.example" })],
    ["an offer of HTTP/2", request("GET /", { Connection: "Upgrade", Upgrade: "h2c" })],
];
for (const [what, text] of oddities) {
    test(`a request with ${what} is served, and so is the next`, async () => {
        const client = open().send(text, request("GET /", { Connection: "close" }));
        assert.equal((await client.answer()).status, 200);
        assert.equal((await client.answer()).status, 200);
        await client.expectEnd();
    });
}

test("a request that is cut off at any byte gets 400", async () => {
    const text = request("GET /");
    for (let size = 1; size < text.length; size++) {
        const client = open();
        client.socket.end(text.slice(0, size));
        const answer = await client.answer();
        assert.equal(answer.status, 400);
        assert.match(causeOf(answer), /middle of a request/);
        await client.expectEnd();
    }
});

test("a half-sent request gets 408 in the end", async (t) => {
    const impatient = await startServer(["--handshake-timeout-ms", "1000"]);
    t.after(() => impatient.stop());
    const client = new RawClient(impatient.httpPort).send("GET / HTTP/1.1\r\nHo");
    assert.equal((await client.answer()).status, 408);
    await client.expectEnd();
});

test("a connection serves request after request, until one says close", async () => {
    const client = open();
    for (const [line, status] of Object.entries({ "GET /": 200, "GET /no": 404, "PUT /": 405 })) {
        const answer = await client.send(request(line)).answer();
        assert.deepEqual([answer.status, answer.headers.connection], [status, undefined]);
    }
    client.send(request("GET /", { Connection: "close" }), request("GET /"));
    assert.equal((await client.answer()).headers.connection, "close");
    await client.expectEnd();
});

test("HTTP/1.0 needs no Host, and gets one answer", async () => {
    const client = open().send("GET / HTTP/1.0\r\n\r\n".repeat(2));
    assert.equal((await client.answer()).status, 200);
    await client.expectEnd();
});

test("a long pipeline is answered in order, even after the client has shut its side", async () => {
    const paths = Array.from({ length: 500 }, (_, i) => `/number-${i}`);
    const client = open();
    const padding = { Cookie: "c".repeat(300) };
    client.socket.end(paths.map((path) => request(`GET ${path}`, padding)).join(""));
    for (const path of paths)
        assert.equal(causeOf(await client.answer()), `there is nothing at "${path}"`);
    await client.expectEnd();
});

test("a body that no route reads is never taken for a request", async () => {
    const inner = request("GET /");
    const client = open().send(request("POST /", { "Content-Length": `${inner.length}` }), inner);
    const answer = await client.answer();
    assert.deepEqual([answer.status, answer.headers.allow], [405, "GET, HEAD"]);
    await client.expectEnd();
});

test("HEAD gets the headers of GET and no body, also in a refusal", async () => {
    const cases: [string, Fields][] = [
        ["/", {}],
        ["/no", {}],
        ["/", { Host: "a.example" }],
        ["/", { Host: undefined }],
        ["/", { Cookie: "c".repeat(20000) }],
    ];
    for (const [path, fields] of cases) {
        const last = { ...fields, Connection: "close" };
        const full = await ask(request(`GET ${path}`, last));
        const client = open().send(request(`HEAD ${path}`, last));
        const head = await client.answer("HEAD");
        await client.expectEnd();
        assert(full.body.length > 0);
        assert.equal(head.status, full.status);
        assert.deepEqual({ ...head.headers, date: "" }, { ...full.headers, date: "" });
    }
});

test("a path's bad bytes come back escaped, in valid JSON", async () => {
    const answer = await ask(request("GET /%ff%0d%0aX:%22"));
    assert.equal(answer.status, 404);
    assert.match(causeOf(answer), /^[ -~]+$/);
});

test("the page is dated, kept from other sites, zipped on request and sent only once", async () => {
    const { headers, body } = await ask(request("GET /", { "Accept-Encoding": "br, gzip;q=0" }));
    assert.equal(new Date(headers.date ?? "").toUTCString(), headers.date);
    assert.match(headers["content-security-policy"] ?? "", /frame-ancestors 'self'/);
    assert.match(body.toString(), /^<!doctype html>/i);

    const offered = await ask(request("GET /", { "Accept-Encoding": "br, gzip;q=0.5" }));
    const isZipped = offered.headers["content-encoding"] === "gzip";
    assert.deepEqual(isZipped ? gunzipSync(offered.body) : offered.body, body);
    assert.equal(offered.headers.etag !== headers.etag, isZipped);

    const known = { "If-None-Match": `"other", W/${headers.etag ?? ""}`, Connection: "close" };
    const client = open().send(request("GET /", known));
    assert.equal((await client.answer()).status, 304);
    await client.expectEnd();
    assert.equal((await ask(request("GET /", { "If-None-Match": '"other"' }))).status, 200);
});

// These names and addresses are only words in a header: every request goes to the test's server.
const visitors: [host: string, origin: string | undefined, flagNeeded?: string][] = [
    ["127.0.0.1:7401", undefined],
    ["[::1]:7401", "http://[::1]:7401"],
    ["192.0.2.7", "http://192.0.2.7"],
    ["LocalHost:7401", "http://localhost:7401"],
    ["play.example", "https://play.example"],
    ["play.example:443", "https://play.example"],
    ["localhost:7401", FRIEND],
    ["other.example:7401", undefined, "--allow-host"],
    ["other.example:7401", "http://other.example:7401", "--allow-host"],
    ["localhost.other.example", undefined, "--allow-host"],
    ["127.0.0.1.other.example", undefined, "--allow-host"],
    ["www.play.example", undefined, "--allow-host"],
    ["localhost:7401", "https://other.example", "--allow-origin"],
    ["localhost:7401", "http://localhost:740", "--allow-origin"],
    ["localhost:7401", "http://localhost", "--allow-origin"],
    ["localhost", "http://localhost.other.example", "--allow-origin"],
    ["localhost:7401", "null", "--allow-origin"],
    ["localhost:7401", "", "--allow-origin"],
    ["localhost:7401", "http://friend.example", "--allow-origin"],
    ["localhost:7401", `${FRIEND}.other.example`, "--allow-origin"],
];
for (const [Host, Origin, flag] of visitors) {
    const verdict = flag ? `needs ${flag}` : "is let in";
    test(`Host ${Host} with Origin "${Origin ?? "(none)"}" ${verdict}`, async () => {
        const page = await ask(request("GET /", { Host, Origin }));
        const socket = await ask(handshake({ Host, Origin }));
        assert.deepEqual([page.status, socket.status], flag ? [403, 403] : [200, 101]);
        const shared = page.headers["access-control-allow-origin"];
        assert.equal(shared, Origin === FRIEND ? FRIEND : undefined);
        if (flag) assert(causeOf(socket).includes(flag));
    });
}

test("a whole URL cannot hide a foreign name behind a good Host", async () => {
    assert.equal((await ask(request("GET http://other.example/"))).status, 403);
});

test("only an allowed origin's preflight succeeds", async () => {
    const { status, headers } = await ask(request("OPTIONS /", { Origin: FRIEND }));
    assert.deepEqual([status, headers["content-length"]], [204, undefined]);
    assert.equal(headers["access-control-allow-methods"], "GET, HEAD");
    assert.match(headers["access-control-allow-headers"] ?? "", /Authorization/);
    assert.equal((await ask(request("OPTIONS /", { Origin: "http://a.example" }))).status, 403);
});
