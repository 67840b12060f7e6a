// Decides whether a folder may be used, and changes nothing in one that may not.
#include "store/folder_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "store/catalogue.h"
#include "store/draft.h"
#include "store/inspect.h"

#define fail(error, ...) wire_fail(error, WIRE_CODE(STORAGE), __VA_ARGS__)

/// A guest holds the server's lock only while it inspects the files.
#define MAX_GUEST_WAIT_MS 5000

static bool join_path(const char *folder, const char *name, file_path *path, wire_error *error)
{
    const size_t size = strlen(folder);
    return snprintf(path->text, sizeof path->text, "%s%s%s", folder,
                    size > 0 && folder[size - 1] == '/' ? "" : "/", name) < PATH_MAX ||
           fail(error, "%s: %s", wire_quote(folder).text, strerror(ENAMETOOLONG));
}

bool folder_database_path(const char *folder, file_path *path, wire_error *error)
{
    return join_path(folder, "orrery.db", path, error);
}

// Locks

static int open_folder(const char *folder, wire_error *error)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        fail(error, "%s: %s", folder, strerror(errno));
    return descriptor;
}

int folder_lock(const char *folder, wire_error *error)
{
    const int lock = make_folder(folder, error) ? open_folder(folder, error) : -1;
    if (lock < 0)
        return -1;
    for (int waited_ms = 0; waited_ms < MAX_GUEST_WAIT_MS; waited_ms++) {
        if (flock(lock, LOCK_EX | LOCK_NB) == 0)
            return lock;
        // Only a server refuses to share it.
        if (flock(lock, LOCK_SH | LOCK_NB) != 0)
            break;
        flock(lock, LOCK_UN);
        sqlite3_sleep(1);
        errno = EWOULDBLOCK;
    }
    if (errno == EWOULDBLOCK)
        fail(error, "%s is in use by another server", folder);
    else
        fail(error, "%s cannot be locked: %s", folder, strerror(errno));
    close(lock);
    return -1;
}

int folder_lock_imports(const char *folder, bool may_wait, wire_error *error)
{
    file_path path;
    if (!join_path(folder, "import.lock", &path, error))
        return -1;
    const int lock = open(path.text, O_RDWR | O_CLOEXEC | (may_wait ? O_CREAT : 0), 0600);
    if (lock >= 0 && flock(lock, may_wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0)
        return lock;
    fail(error, "%s: %s", path.text, strerror(errno));
    if (lock >= 0)
        close(lock);
    return -1;
}

// Checks

/// It is made apart, so that no crash can leave a database that is empty or half made.
static bool create_database(const char *path, wire_error *error)
{
    draft made;
    if (!draft_start(&made, path, error))
        return false;
    database db;
    if (database_open(&db, made.path, path, DATABASE_WRITE))
        schema_create(&db, FILE_IS_STORE);
    const bool is_complete = database_report(&db, error);
    database_fold_on_close(&db);
    database_close(&db);
    return draft_finish(&made, is_complete, error);
}

/// The database may hold pages from the lost commits, which would not fit those of the rest.
static bool check_last_good_state(const char *path, wire_error *error)
{
    database db;
    // This mode leaves the log's index alone, so a refusal is the same at the next start.
    if (database_open(&db, path, path, DATABASE_WRITE) &&
        database_execute(&db, "PRAGMA locking_mode = EXCLUSIVE") &&
        schema_check(&db, FILE_IS_STORE) && schema_check_all_pages(&db))
        catalogue_check(&db);
    const bool is_sound = database_report(&db, error);
    database_close(&db);
    return is_sound;
}

static bool copy_bytes(FILE *from, const char *to)
{
    FILE *copy = fopen(to, "wbe");
    if (!copy)
        return false;
    char block[BUFSIZ];
    size_t size = 0;
    while ((size = fread(block, 1, sizeof block, from)) > 0 && fwrite(block, 1, size, copy) == size)
        continue;
    return fclose(copy) == 0 && size == 0 && !ferror(from);
}

/// New commits will go where its bad end is. Sets `*kept` to "" if there is no log.
static bool keep_log(const char *folder, file_path *kept, wire_error *error)
{
    char name[64];
    snprintf(name, sizeof name, "orrery.db-wal.%s", tape_id_make((uint64_t)time(NULL) * 1000).text);
    file_path path;
    if (!join_path(folder, "orrery.db-wal", &path, error) || !join_path(folder, name, kept, error))
        return false;
    FILE *log = fopen(path.text, "rbe");
    if (!log) {
        kept->text[0] = '\0';
        return errno == ENOENT || fail(error, "%s: %s", path.text, strerror(errno));
    }
    draft copy;
    const bool is_kept = draft_start(&copy, kept->text, error) &&
                         draft_finish(&copy,
                                      copy_bytes(log, copy.path) ||
                                          fail(error, "%s: %s", kept->text, strerror(errno)),
                                      error);
    fclose(log);
    return is_kept;
}

bool folder_prepare(const folder_settings *settings, const char *path, wire_error *error)
{
    const file_verdict verdict = inspect_file(path, FILE_IS_STORE, error);
    if (verdict == FILE_ABSENT)
        return create_database(path, error);
    if (verdict != FILE_CUT_SHORT)
        return verdict == FILE_SOUND;
    wire_error warning = *error;
    file_path kept;
    if (!check_last_good_state(path, error) || !keep_log(settings->path, &kept, error))
        return fail(error, "%s; %s", warning.message, error->message);
    fail(&warning, "%s; going on from the last good state%s%s", warning.message,
         kept.text[0] ? ", with the log as it was kept in " : "", kept.text);
    if (settings->warn)
        settings->warn(settings->user, warning.message);
    return true;
}

bool folder_check_as_guest(const char *folder, const char *path, bool may_create, wire_error *error)
{
    const int lock = open_folder(folder, error);
    if (lock < 0)
        return false;
    // A server that has the lock has made these checks.
    const bool is_served = flock(lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    const file_verdict verdict = is_served ? FILE_SOUND : inspect_file(path, FILE_IS_STORE, error);
    bool is_usable = verdict == FILE_SOUND;
    if (verdict == FILE_ABSENT)
        is_usable = may_create ? create_database(path, error)
                               : fail(error, "%s holds no store: it has no orrery.db", folder);
    else if (verdict == FILE_CUT_SHORT)
        fail(error, "%s; start a server on it first, which goes on from the last good state",
             error->message);
    close(lock);
    return is_usable;
}

bool folder_open_for_writing(database *db, const char *path)
{
    if (!database_open(db, path, path, DATABASE_WRITE))
        return false;
    database_begin_reading(db);
    if (schema_check(db, FILE_IS_STORE) && schema_check_catalogue_pages(db))
        catalogue_check(db);
    // The log is folded at 1,000 pages, and cut back to 8 MiB if a burst took it further. Wiping
    // freed pages, as Debian's build would, doubles what is written.
    return database_end(db) &&
           database_execute(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                                "PRAGMA wal_autocheckpoint = 1000; PRAGMA cache_size = -1024;"
                                "PRAGMA journal_size_limit = 8388608; PRAGMA secure_delete = FAST");
}
