// The terminal's alternate screen, which leaves the user's own as it was.
#include "screen.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "safe_text.h"

#define CSI "\x1b["

bool screen_available(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDOUT_FILENO) && kind && *kind && strcmp(kind, "dumb") != 0;
}

// Wrapping is off too, so that a terminal which gives a character more width keeps its rows.
void screen_enter(void)
{
    fputs(CSI "?1049h" CSI "?25l" CSI "?7l", stdout);
}

void screen_leave(void)
{
    fputs(CSI "?7h" CSI "?25h" CSI "?1049l", stdout);
    fflush(stdout);
}

static struct winsize window(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    return size;
}

// The last column stays empty: some terminals erase it along with the rest of the line.
table_layout screen_begin_frame(void)
{
    struct winsize size = window();
    fputs(CSI "H", stdout);
    return (table_layout){size.ws_col - 1, size.ws_row - 1, CSI "K\n"};
}

void screen_end_frame(void)
{
    fputs(CSI "J", stdout);
}

void screen_show_status(const char *text)
{
    struct winsize size = window();
    printf(CSI "%d;1H", size.ws_row);
    write_safe_cell(stdout, text, size.ws_col - 1);
}
