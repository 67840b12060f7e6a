// Reads the headers of a database, its write-ahead log and the log's index, as SQLite's "Database
// File Format" and "WAL-mode File Format" lay them out.
#include "store/inspect.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define fail(error, ...) wire_fail(error, WIRE_CODE(STORAGE), __VA_ARGS__)

// Sizes and offsets, in bytes.
enum {
    HEADER_SIZE = 100,
    PAGE_SIZE_AT = 16,
    PAGE_COUNT_AT = 28,
    VERSION_AT = 60,
    ROLE_AT = 68
};
enum {
    LOG_HEADER_SIZE = 32,
    LOG_SALT_AT = 16,
    LOG_SUM_AT = 24,
    SALT_SIZE = 8
};
enum {
    FRAME_PAGES_AT = 4,
    FRAME_SALT_AT = 8,
    FRAME_SUM_AT = 16,
    FRAME_PAGE_AT = 24
};
enum {
    FRAME_SIZE = FRAME_PAGE_AT + STORE_PAGE_BYTES
};
enum {
    INDEX_SIZE = 136,
    INDEX_FRAMES_AT = 16,
    INDEX_SALT_AT = 32,
    INDEX_SUM_AT = 40
};
enum {
    INDEX_FOLDED_AT = 96,
    INDEX_FOLDING_AT = 128
};

/// Its last bit is set if the checksums read words as big-endian.
#define LOG_MAGIC 0x377f0682U
/// SQLite takes its locks on the 512 bytes from here, and never writes their page.
#define LOCK_OFFSET (1 << 30)
#define LOCK_SIZE 512

typedef struct log_survey {
    bool has_header;
    uint8_t salt[SALT_SIZE];
    /// Up to the last commit that can be read, and the database's size as of that.
    uint32_t frames, pages;
    /// Whether something was written after it, and how many commits among that.
    bool has_tail;
    uint32_t commits_in_tail;
} log_survey;

/// What the index remembers, if the last to use the log was killed. It is never ahead of the truth.
typedef struct log_index {
    bool is_known;
    /// Those that were committed, and of those, the ones that are, and may be, in the database.
    uint32_t frames, folded, folding;
} log_index;

static uint32_t big_endian(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static uint32_t little_endian(const uint8_t *at)
{
    return __builtin_bswap32(big_endian(at));
}

static uint32_t native(const uint8_t *at)
{
    uint32_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

typedef struct log_sum {
    uint32_t (*word)(const uint8_t *at);
    uint32_t first, second;
} log_sum;

static void add_to_sum(log_sum *sum, const uint8_t *data, size_t size)
{
    for (const uint8_t *at = data; at < data + size; at += 8) {
        sum->first += sum->word(at) + sum->second;
        sum->second += sum->word(at + 4) + sum->first;
    }
}

static bool sum_is_at(const log_sum *sum, const uint8_t *at)
{
    return sum->first == big_endian(at) && sum->second == big_endian(at + 4);
}

// The log

static void survey_frames(FILE *log, log_sum sum, log_survey *survey)
{
    uint8_t frame[FRAME_SIZE];
    bool is_unbroken = true;
    size_t size = 0;
    for (uint32_t count = 1; (size = fread(frame, 1, sizeof frame, log)) > 0; count++) {
        // One with other salt is left from before the log last started over.
        const bool is_current =
            size >= FRAME_SUM_AT && memcmp(frame + FRAME_SALT_AT, survey->salt, SALT_SIZE) == 0;
        is_unbroken = is_unbroken && is_current && size == sizeof frame;
        if (is_unbroken) {
            add_to_sum(&sum, frame, FRAME_SALT_AT);
            add_to_sum(&sum, frame + FRAME_PAGE_AT, STORE_PAGE_BYTES);
            is_unbroken = sum_is_at(&sum, frame + FRAME_SUM_AT);
        }
        const uint32_t pages = is_current ? big_endian(frame + FRAME_PAGES_AT) : 0;
        if (is_unbroken && pages) {
            survey->frames = count;
            survey->pages = pages;
            survey->has_tail = false;
        } else if (is_current || (size < FRAME_SUM_AT && count == survey->frames + 1)) {
            survey->has_tail = true;
            survey->commits_in_tail += pages != 0;
        }
    }
}

static bool survey_log(FILE *log, const char *path, log_survey *survey, wire_error *error)
{
    uint8_t header[LOG_HEADER_SIZE];
    const size_t size = fread(header, 1, sizeof header, log);
    survey->has_tail = size > 0 && size < sizeof header;
    if (size == sizeof header) {
        log_sum sum = {.word = big_endian(header) & 1 ? big_endian : little_endian};
        add_to_sum(&sum, header, LOG_SUM_AT);
        if ((big_endian(header) & ~1U) != LOG_MAGIC || !sum_is_at(&sum, header + LOG_SUM_AT))
            return fail(error, "%s-wal is damaged: its header is not sound", path);
        survey->has_header = true;
        memcpy(survey->salt, header + LOG_SALT_AT, SALT_SIZE);
        survey_frames(log, sum, survey);
    }
    return !ferror(log) || fail(error, "%s-wal: %s", path, strerror(errno));
}

static FILE *open_beside(const char *path, const char *suffix)
{
    char name[PATH_MAX + 8];
    snprintf(name, sizeof name, "%s%s", path, suffix);
    return fopen(name, "rbe");
}

static log_index read_index(const char *path, const log_survey *survey)
{
    uint8_t header[INDEX_SIZE];
    FILE *file = open_beside(path, "-shm");
    if (!file)
        return (log_index){0};
    const bool is_whole = fread(header, sizeof header, 1, file) == 1;
    fclose(file);
    if (!is_whole)
        return (log_index){0};
    log_sum sum = {.word = native};
    add_to_sum(&sum, header, INDEX_SUM_AT);
    if (sum.first == 0 || sum.first != native(header + INDEX_SUM_AT) ||
        sum.second != native(header + INDEX_SUM_AT + 4) ||
        (survey->has_header && memcmp(header + INDEX_SALT_AT, survey->salt, SALT_SIZE) != 0))
        return (log_index){0};
    return (log_index){true, native(header + INDEX_FRAMES_AT), native(header + INDEX_FOLDED_AT),
                       native(header + INDEX_FOLDING_AT)};
}

static file_verdict judge_log(const char *path, const log_survey *survey, wire_error *error)
{
    const log_index index = read_index(path, survey);
    const bool has_lost = index.frames > survey->frames;
    // A tail beyond all that was committed is a write that a crash broke off.
    if (index.is_known && index.frames == survey->frames)
        return FILE_SOUND;
    if (survey->frames == 0 && index.frames > 0 && index.folded == index.frames)
        return FILE_SOUND;
    // Each commit is synced before the next starts, so a power cut can tear only one.
    if (survey->commits_in_tail > 1) {
        fail(error, "%s-wal is damaged: %" PRIu32 " commits lie behind a fault after byte %" PRIu64,
             path, survey->commits_in_tail,
             LOG_HEADER_SIZE + (uint64_t)survey->frames * FRAME_SIZE);
        return FILE_REFUSED;
    }
    if (has_lost && index.folding > survey->frames) {
        fail(error, "%s-wal is cut off or missing, and what is left no longer fits the database",
             path);
        return FILE_REFUSED;
    }
    if (!has_lost && !survey->has_tail)
        return FILE_SOUND;
    fail(error, "%s-wal is cut off or damaged at its end, and %s", path,
         has_lost ? "commits are lost" : "commits may be lost");
    return FILE_CUT_SHORT;
}

// The database

/// Whether the log has each page that lies beyond the end of the file.
static bool log_has_pages(FILE *log, const log_survey *survey, uint64_t present, uint64_t wanted)
{
    if (!log || wanted - present > (uint64_t)survey->frames + 1)
        return false;
    const uint64_t lock_page = LOCK_OFFSET / STORE_PAGE_BYTES + 1;
    uint64_t missing = wanted - present - (present < lock_page && lock_page <= wanted);
    bool *is_seen = calloc(wanted - present, sizeof *is_seen);
    for (uint32_t i = 0; is_seen && i < survey->frames; i++) {
        uint8_t number[4] = {0};
        if (pread(fileno(log), number, sizeof number, LOG_HEADER_SIZE + (off_t)i * FRAME_SIZE) < 0)
            break;
        const uint64_t page = big_endian(number);
        if (page > present && page <= wanted && !is_seen[page - present - 1]) {
            is_seen[page - present - 1] = true;
            missing--;
        }
    }
    free(is_seen);
    return missing == 0;
}

static bool read_header(int file, const char *path, file_role role, uint8_t header[HEADER_SIZE],
                        wire_error *error)
{
    static const char magic[] = "SQLite format 3";
    const ssize_t size = pread(file, header, HEADER_SIZE, 0);
    if (size < 0)
        return fail(error, "%s: %s", path, strerror(errno));
    if (memcmp(header, magic, (size_t)size < sizeof magic ? (size_t)size : sizeof magic) != 0)
        return fail(error, "%s is not a file of Orrery's, or its start is damaged", path);
    if (size < HEADER_SIZE)
        return fail(error, "%s is cut off: it has %zd bytes", path, size);
    return schema_check_marks(path, role, big_endian(header + ROLE_AT),
                              big_endian(header + VERSION_AT), error) &&
           (big_endian(header + PAGE_SIZE_AT) >> 16 == STORE_PAGE_BYTES ||
            fail(error, "%s is damaged: its pages have the wrong size", path));
}

/// Then SQLite has read the log already, and it may be changing.
static bool is_in_use(int file)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = LOCK_OFFSET, .l_len = LOCK_SIZE};
    return fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static file_verdict judge(int file, FILE *log, const char *path, file_role role, wire_error *error)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        fail(error, "%s is not a regular file", path);
        return FILE_REFUSED;
    }
    uint8_t header[HEADER_SIZE];
    if (!read_header(file, path, role, header, error))
        return FILE_REFUSED;
    if (role == FILE_IS_STORE && is_in_use(file))
        return FILE_SOUND;
    log_survey survey = {0};
    if (log && !survey_log(log, path, &survey, error))
        return FILE_REFUSED;
    const file_verdict verdict =
        role == FILE_IS_STORE ? judge_log(path, &survey, error) : FILE_SOUND;
    const uint64_t present = (uint64_t)status.st_size / STORE_PAGE_BYTES;
    const uint64_t wanted = survey.frames ? survey.pages : big_endian(header + PAGE_COUNT_AT);
    if (verdict == FILE_REFUSED || wanted <= present ||
        log_has_pages(log, &survey, present, wanted))
        return verdict;
    fail(error, "%s is cut off: it has %" PRIu64 " of %" PRIu64 " bytes", path,
         (uint64_t)status.st_size, wanted * STORE_PAGE_BYTES);
    return FILE_REFUSED;
}

file_verdict inspect_file(const char *path, file_role role, wire_error *error)
{
    FILE *log = role == FILE_IS_STORE ? open_beside(path, "-wal") : NULL;
    if (role == FILE_IS_STORE && !log && errno != ENOENT) {
        fail(error, "%s-wal: %s", path, strerror(errno));
        return FILE_REFUSED;
    }
    // Opening a pipe would block.
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    file_verdict verdict = FILE_REFUSED;
    if (file >= 0) {
        verdict = judge(file, log, path, role, error);
        close(file);
    } else if (errno != ENOENT || role == FILE_IS_EXPORT) {
        fail(error, "%s: %s", path, strerror(errno));
    } else if (log) {
        fail(error, "%s is missing, though its log is there", path);
    } else {
        verdict = FILE_ABSENT;
    }
    if (log)
        fclose(log);
    return verdict;
}
