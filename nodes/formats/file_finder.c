#include "formats/file_finder.h"

#include "formats/file.h"

#include <dirent.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

typedef struct folder_entry {
    char name[NAME_MAX + 1];
    wchar_t *folded;
} folder_entry;

typedef struct folder_listing {
    char *folder;
    folder_entry *entries; /* by `folded` */
    size_t count;
} folder_listing;

static locale_t utf8_locale;

static void make_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* `folded` has room for `length` + 1. A byte that is not UTF-8 stands for itself. */
static void fold_case(const char *name, size_t length, wchar_t *folded)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_utf8_locale);
    locale_t previous = uselocale(utf8_locale);
    for (size_t used = 0; length; name += used, length -= used, folded++) {
        used = mbrtowc(folded, name, length, &(mbstate_t){0});
        if (used > length) {
            used = 1;
            *folded = (wchar_t)(0xDC00 + (unsigned char)*name);
        }
        *folded = (wchar_t)towlower(towupper((wint_t)*folded));
    }
    *folded = L'\0';
    uselocale(previous);
}

static int compare_entries(const void *left, const void *right)
{
    return wcscmp(((const folder_entry *)left)->folded, ((const folder_entry *)right)->folded);
}

static bool add_entry(folder_listing *listing, const char *name, io_report *report)
{
    folder_entry *entries = report_grow(report, listing->entries, listing->count, sizeof *entries);
    if (!entries)
        return false;
    listing->entries = entries;
    folder_entry *entry = &entries[listing->count++];
    snprintf(entry->name, sizeof entry->name, "%s", name);
    size_t length = strlen(entry->name);
    entry->folded = report_calloc(report, length + 1, sizeof *entry->folded);
    if (entry->folded)
        fold_case(entry->name, length, entry->folded);
    return entry->folded != NULL;
}

/* A folder that cannot be read has no entries. */
static bool fill_listing(folder_listing *listing, io_report *report)
{
    DIR *stream = opendir(*listing->folder ? listing->folder : ".");
    if (!stream)
        return true;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(stream));)
        ok = add_entry(listing, entry->d_name, report);
    closedir(stream);
    if (ok && listing->count)
        qsort(listing->entries, listing->count, sizeof *listing->entries, compare_entries);
    return ok;
}

static const folder_listing *listing_of(file_finder *finder, const char *folder, io_report *report)
{
    for (size_t i = 0; i < finder->listing_count; i++)
        if (strcmp(finder->listings[i].folder, folder) == 0)
            return &finder->listings[i];
    folder_listing *listings =
        report_grow(report, finder->listings, finder->listing_count, sizeof *listings);
    if (!listings)
        return NULL;
    finder->listings = listings;
    folder_listing *listing = &listings[finder->listing_count];
    *listing = (folder_listing){.folder = report_format(report, "%s", folder)};
    finder->listing_count += listing->folder != NULL;
    return listing->folder && fill_listing(listing, report) ? listing : NULL;
}

/* Sets `match` to the name in `folder` that differs from this one in case only, or to NULL. */
static bool match_name(file_finder *finder, const char *folder, const char *name, size_t length,
                       const char **match, io_report *report)
{
    *match = NULL;
    const folder_listing *listing = listing_of(finder, folder, report);
    if (!listing || !listing->count || length > NAME_MAX)
        return listing != NULL;
    wchar_t folded[NAME_MAX + 1];
    fold_case(name, length, folded);
    const folder_entry *entry = bsearch(&(folder_entry){.folded = folded}, listing->entries,
                                        listing->count, sizeof *entry, compare_entries);
    if (!entry)
        return true;
    if (entry > listing->entries && compare_entries(entry - 1, entry) == 0)
        entry--;
    if (entry + 1 < listing->entries + listing->count && compare_entries(entry, entry + 1) == 0)
        return FAIL(report, "%s%.*s could mean %s or %s, which differ in letter case only", folder,
                    (int)length, name, entry[0].name, entry[1].name);
    *match = entry->name;
    return true;
}

/* Mends `path` one component at a time. It may be replaced, also after a failure. */
static bool mend_case(file_finder *finder, char **path, io_report *report)
{
    for (size_t start = strspn(*path, "/"); (*path)[start]; start += strspn(*path + start, "/")) {
        char *name = *path + start;
        size_t length = strcspn(name, "/");
        char after = name[length];
        name[length] = '\0';
        bool exists = after ? folder_exists(*path) : file_exists(*path);
        name[length] = after;
        if (!exists) {
            char *folder = report_format(report, "%.*s", (int)start, *path);
            const char *match = NULL;
            bool ok = folder && match_name(finder, folder, name, length, &match, report);
            char *mended =
                match ? report_format(report, "%s%s%s", folder, match, name + length) : NULL;
            free(folder);
            if (!mended)
                return ok && !match;
            free(*path);
            *path = mended;
            length = strlen(match);
        }
        start += length;
    }
    return true;
}

bool finder_find(file_finder *finder, char **found, io_report *report, const char *format, ...)
{
    *found = NULL;
    char wanted[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX)
        return true;
    char *path = report_format(report, "%s", wanted);
    bool ok = path && (file_exists(path) || mend_case(finder, &path, report));
    if (ok && file_exists(path))
        *found = path;
    else
        free(path);
    return ok;
}

void finder_free(file_finder *finder)
{
    for (size_t i = 0; i < finder->listing_count; i++) {
        folder_listing *listing = &finder->listings[i];
        for (size_t entry = 0; entry < listing->count; entry++)
            free(listing->entries[entry].folded);
        free(listing->entries);
        free(listing->folder);
    }
    free(finder->listings);
    *finder = (file_finder){0};
}
