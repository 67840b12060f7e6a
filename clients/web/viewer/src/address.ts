// What the page's address asks for. It is all in the fragment, which no server or proxy sees.
export interface Place {
    room?: string | undefined;
    template?: string | undefined;
    recording?: string | undefined;
    spectate?: boolean;
    lobby?: boolean;
}

export function readPlace(): Place {
    const fields = new URLSearchParams(location.hash.slice(1));
    const text = (name: string) => (fields.get(name) ?? "") || undefined;
    return {
        room: text("room"),
        template: text("template"),
        recording: text("recording"),
        spectate: fields.has("spectate"),
        lobby: fields.has("lobby"),
    };
}

export function fragmentOf({ room, template, recording, spectate, lobby }: Place): string {
    const parts = [
        lobby && "lobby",
        room && `room=${encodeURIComponent(room)}`,
        template && `template=${encodeURIComponent(template)}`,
        recording && `recording=${encodeURIComponent(recording)}`,
        spectate && "spectate",
    ];
    return `#${parts.filter(Boolean).join("&")}`;
}

/** Changes the address without going anywhere, or adding to the history. */
export function showPlace(place: Place): void {
    history.replaceState(null, "", fragmentOf(place));
}

export function spectatorLink(room: string): string {
    return location.origin + location.pathname + fragmentOf({ room, spectate: true });
}
