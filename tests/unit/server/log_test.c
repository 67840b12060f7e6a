// The log's lines, and its queue, through a real pipe.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log_queue.h"
#include "support/test.h"

typedef struct piped_log {
    log_queue *queue;
    const logger *log;
    int write_end;
    FILE *reader;
    char line[256];
} piped_log;

static piped_log open_log(int write_flags)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(fcntl(ends[1], F_SETFL, write_flags), 0);
    log_queue *queue = log_queue_start(ends[1]);
    assert_non_null(queue);
    return (piped_log){queue, log_queue_logger(queue), ends[1], fdopen(ends[0], "r"), ""};
}

/// Returns what follows the time.
static const char *read_line(piped_log *self)
{
    assert_non_null(fgets(self->line, sizeof self->line, self->reader));
    return self->line + strlen("2000-01-01T00:00:00.000Z ");
}

static void close_log(piped_log *self)
{
    log_queue_stop(self->queue);
    close(self->write_end);
    assert_int_equal(fgetc(self->reader), EOF);
    fclose(self->reader);
}

static void a_log_entry_is_one_line_whatever_text_goes_into_it(void **state)
{
    (void)state;
    piped_log piped = open_log(0);
    log_line(piped.log, LOG_WARNING, "room %s", "a\nb\x1b[2J\xff \xc3\xa9");
    assert_string_equal(read_line(&piped), "warning room a\\x0ab\\x1b[2J\\xff \xc3\xa9\n");
    close_log(&piped);
}

/// Returns the number that follows `words` at the start of `line`, or SIZE_MAX.
static size_t number_after(const char *words, const char *line)
{
    const size_t length = strlen(words);
    return strncmp(line, words, length) == 0 ? strtoul(line + length, NULL, 10) : SIZE_MAX;
}

static void a_log_that_is_not_read_holds_up_nobody_and_counts_what_it_lost(void **state)
{
    (void)state;
    const int write_flags[] = {0, O_NONBLOCK};
    for (size_t i = 0; i < 2; i++) {
        piped_log piped = open_log(write_flags[i]);
        // Over three times what the queue holds.
        const size_t logged = LOG_QUEUE_BYTES / 40;
        for (size_t number = 0; number < logged; number++)
            log_line(piped.log, LOG_INFO, "%0100zu", number);

        size_t kept = 0;
        const char *line = read_line(&piped);
        for (; number_after("info ", line) == kept; kept++)
            line = read_line(&piped);
        assert_true(kept >= LOG_QUEUE_BYTES / 140);
        assert_int_equal(number_after("warning the log was not read in time; lines lost: ", line),
                         logged - kept);
        log_line(piped.log, LOG_INFO, "later");
        assert_string_equal(read_line(&piped), "info later\n");
        close_log(&piped);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_entry_is_one_line_whatever_text_goes_into_it),
        cmocka_unit_test(a_log_that_is_not_read_holds_up_nobody_and_counts_what_it_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
