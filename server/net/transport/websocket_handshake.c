// Answers the opening handshake of RFC 6455, section 4.2. It agrees to no extension or subprotocol.
#include <stdio.h>
#include <string.h>

#include <openssl/evp.h>
#include <openssl/sha.h>

#include "net/http/http_text.h"
#include "net/transport/websocket.h"
#include "wire/base64.h"

#define KEY_BYTES 16
#define KEY_CHARACTERS 24
#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define UPGRADE_HEADERS "Upgrade: websocket\r\nConnection: Upgrade\r\n"

static bool is_key(const char *text)
{
    uint8_t bytes[KEY_CHARACTERS];
    size_t size = 0;
    return text && strlen(text) == KEY_CHARACTERS && wire_read_base64(text, bytes, &size) &&
           size == KEY_BYTES;
}

static void refuse(http_request *request, int status, const char *cause)
{
    wire_error error;
    wire_fail(&error, WIRE_CODE(PROTOCOL), "%s", cause);
    http_refuse(request, status,
                status == 426 ? UPGRADE_HEADERS "Sec-WebSocket-Version: 13\r\n" : NULL, &error);
}

static void agree(http_request *request, const char *key)
{
    char joined[KEY_CHARACTERS + sizeof KEY_SUFFIX];
    snprintf(joined, sizeof joined, "%s" KEY_SUFFIX, key);
    unsigned char digest[SHA_DIGEST_LENGTH];
    if (!SHA1((const unsigned char *)joined, strlen(joined), digest)) {
        refuse(request, 500, "the server's OpenSSL cannot compute SHA-1");
        return;
    }
    unsigned char accept[2 * SHA_DIGEST_LENGTH];
    EVP_EncodeBlock(accept, digest, sizeof digest);
    char headers[128];
    snprintf(headers, sizeof headers, UPGRADE_HEADERS "Sec-WebSocket-Accept: %s\r\n", accept);
    http_switch_protocols(request, headers, websocket_open);
}

static void handle(void *user, http_request *request)
{
    (void)user;
    const char *key = http_header(request, "Sec-WebSocket-Key");
    const char *version = http_header(request, "Sec-WebSocket-Version");
    if (!http_list_has(http_header(request, "Upgrade"), "websocket"))
        refuse(request, 426, "this path speaks only WebSocket: send Upgrade: websocket");
    else if (!request->may_switch)
        refuse(request, 400,
               "a WebSocket handshake is an HTTP/1.1 GET with Connection: Upgrade and no body");
    else if (!version || strcmp(version, "13") != 0)
        refuse(request, 426, "Sec-WebSocket-Version must be 13");
    else if (!is_key(key))
        refuse(request, 400, "Sec-WebSocket-Key must be 16 bytes in base64");
    else
        agree(request, key);
}

const http_route websocket_route = {"/ws", "GET", handle};
