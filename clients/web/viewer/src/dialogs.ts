// The dialogs that ask for a token or a confirmation, and that offer a spectator's link.
import { spectatorLink } from "./address.js";
import { fill, find } from "./dom.js";
import { openDialog, toast } from "./notices.js";

export function prepareDialogs(onToken: (token: string) => void): void {
    for (const button of document.querySelectorAll("[data-closes]")) {
        button.addEventListener("click", () => button.closest("dialog")?.close());
    }
    const dialog = find("token-dialog", HTMLDialogElement);
    const token = find("token", HTMLInputElement);
    find("token-form").addEventListener("submit", (event) => {
        event.preventDefault();
        dialog.close();
    });
    // Nothing works without a token, so closing the dialog tries again, and brings it back.
    dialog.addEventListener("close", () => {
        onToken(token.value);
        token.value = "";
    });
    find("copy-link").addEventListener("click", () => void copyLink());
}

/** `problem` is what was wrong with the last one. */
export function askForToken(problem: string): void {
    const shown = find("token-problem");
    shown.hidden = !problem;
    fill(shown, problem);
    openDialog("token-dialog");
}

/** Calls `action` if the user presses the button that has the `verb`. */
export function confirmFirst(
    question: string,
    consequence: string,
    verb: string,
    action: () => void,
): void {
    fill(find("confirm-title"), question);
    fill(find("consequence"), consequence);
    fill(find("confirm"), verb);
    find("confirm").onclick = action;
    openDialog("confirm-dialog");
}

export function offerLink(room: string): void {
    const link = spectatorLink(room);
    find("share-link", HTMLInputElement).value = link;
    find("open-link", HTMLAnchorElement).href = link;
    openDialog("share-dialog");
}

async function copyLink(): Promise<void> {
    const field = find("share-link", HTMLInputElement);
    try {
        await navigator.clipboard.writeText(field.value);
        find("share-dialog", HTMLDialogElement).close();
        toast("The link is copied.");
    } catch {
        // Only https and localhost have a clipboard. The user can copy a selection.
        field.focus();
        field.select();
    }
}
