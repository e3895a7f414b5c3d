// The headers of a program that is compiled at run time, translated or not, and what it needs of CUDA.
//
// Support headers are read before the program and its options, whose macros could break them. Every other header is
// read here and handed to hipRTC under a number, since a translated file may have been copied far from its port.
#pragma once

#include "embedded.h"
#include "text.h"

W2W_BEGIN_HOST_CALLS

#include <sys/stat.h>

#define W2W_LENGTH_OF(array) (sizeof(array) / sizeof *(array))
#define W2W_WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct w2wrtcSources {
    w2wStrings folders;             // to search for headers
    w2wStrings paths, keys, texts;  // of each header. A given one's key is its path, and a file's is its inode.
    w2wStrings supportHeaders, ownTypes;
    unsigned char isNamed[W2W_LENGTH_OF(w2wrtcNames)];
    int pastes, hasAssembly;
} w2wrtcSources;

// False if the executable does not hold it.
static inline int w2wrtcNeedHeader(w2wrtcSources* sources, const char* name, size_t length) {
    for (size_t index = 0; index < W2W_LENGTH_OF(w2wrtcHeaders); index++) {
        const char* known = w2wrtcHeaders[index].name;
        if (strncmp(known, name, length) != 0 || known[length]) continue;
        if (w2wFindString(&sources->supportHeaders, known) < 0) w2wAddString(&sources->supportHeaders, "", 0, known);
        return 1;
    }
    return 0;
}

// A translated string names its headers in a comment or in a macro's argument, where no #include could stand.
static inline void w2wrtcNeedMentionedHeaders(w2wrtcSources* sources, const char* text) {
    for (; (text = strstr(text, "warp2wave/")); text++)
        w2wrtcNeedHeader(sources, text, strspn(text, W2W_WORD_CHARACTERS "/."));
}

static inline void w2wrtcNeedNames(w2wrtcSources* sources, const char* word, size_t length, int isPrefix) {
    size_t low = 0, high = W2W_LENGTH_OF(w2wrtcNames);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strncmp(w2wrtcNames[middle].name, word, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < W2W_LENGTH_OF(w2wrtcNames) && strncmp(w2wrtcNames[low].name, word, length) == 0; low++) {
        if (w2wrtcNames[low].name[length] && !isPrefix) return;
        sources->isNamed[low] = 1;
    }
}

static inline int w2wrtcUseStandIn(w2wrtcSources* sources, const char* name, int givesWay) {
    for (size_t index = 0; index < W2W_LENGTH_OF(w2wrtcStandIns); index++) {
        const struct w2wrtcStandIn* each = &w2wrtcStandIns[index];
        if (each->givesWay == givesWay && strcmp(each->name, name) == 0)
            return w2wrtcNeedHeader(sources, each->header, strlen(each->header));
    }
    return 0;
}

static inline int w2wrtcAddHeader(w2wrtcSources* sources, const char* path, const char* key, const char* text) {
    w2wAddString(&sources->paths, "", 0, path);
    w2wAddString(&sources->keys, "", 0, key);
    w2wAddString(&sources->texts, "", 0, text);
    return sources->texts.length - 1;
}

// The header's number, or -1 if there is no such file.
static inline int w2wrtcReadFile(w2wrtcSources* sources, const char* path) {
    struct stat facts;
    char key[64], part[4096];
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) return -1;
    sprintf(key, "\n%llu %llu", (unsigned long long)facts.st_dev, (unsigned long long)facts.st_ino);
    int number = w2wFindString(&sources->keys, key);
    FILE* file = number < 0 ? fopen(path, "rb") : NULL;
    if (!file) return number;
    w2wText text = {NULL, 0, 0};
    for (size_t length; (length = fread(part, 1, sizeof part, file)) > 0;) w2wAppendSome(&text, part, length);
    fclose(file);
    number = w2wrtcAddHeader(sources, path, key, w2wTextOf(&text));
    free(text.characters);
    return number;
}

// The header's number, or -1. It is sought among the given headers and then in files, as NVRTC does.
static inline int w2wrtcFindHeader(w2wrtcSources* sources, const char* name, const char* includer, int isQuoted) {
    w2wStrings tried = {NULL, 0};
    const char* slash = name[0] == '/' ? NULL : strrchr(includer, '/');
    const char* beside = w2wAddString(&tried, includer, slash ? (size_t)(slash + 1 - includer) : 0, name);
    int number = w2wFindString(&sources->keys, name);
    if (number < 0) number = w2wFindString(&sources->keys, beside);
    if (number < 0 && (isQuoted || name[0] == '/')) number = w2wrtcReadFile(sources, beside);
    for (int index = 0; number < 0 && index < sources->folders.length; index++) {
        const char* folder = sources->folders.at[index];
        number = w2wrtcReadFile(sources, w2wAddString(&tried, folder, strlen(folder), name));
    }
    w2wClearStrings(&tried);
    return number;
}

// Writes what takes the place of `#include "name"`. False if that is to stay, for the compiler to find or to miss.
static inline int w2wrtcResolveInclude(w2wrtcSources* sources, const char* name, const char* includer, int isQuoted,
                                       w2wText* output) {
    const char* ours = name + strspn(name, "./");
    if (strncmp(ours, "warp2wave/", 10) == 0) {
        if (!w2wrtcNeedHeader(sources, ours, strlen(ours)) && !w2wrtcUseStandIn(sources, ours, 0))
            w2wAppend(output, "#error \"", ours, " cannot be used in a program that is compiled at run time\"");
        return 1;
    }
    if (w2wFindString(&sources->keys, name) < 0 && w2wrtcUseStandIn(sources, name, 0)) return 1;
    int number = w2wrtcFindHeader(sources, name, includer, isQuoted);
    if (number < 0) return w2wrtcUseStandIn(sources, name, 1);
    char line[48];
    w2wAppendSome(output, line, (size_t)sprintf(line, "#include <w2w_header_%d>", number));
    return 1;
}

// What comes before the program: the support headers, and then macros for CUDA's names.
static inline void w2wrtcWritePreamble(w2wrtcSources* sources, w2wText* output) {
    w2wAppend(output, "#include <warp2wave/prelude.h>\n", "", "");
    for (int index = 0; index < sources->supportHeaders.length; index++)
        w2wAppend(output, "#include <", sources->supportHeaders.at[index], ">\n");
    for (size_t index = 0; index < W2W_LENGTH_OF(w2wrtcNames); index++) {
        const struct w2wrtcName* each = &w2wrtcNames[index];
        if (!sources->isNamed[index] || !each->header) continue;
        w2wAppend(output, "#if ", each->condition, "\n#include <");
        w2wAppend(output, each->header, ">\n#endif\n", "");
    }
    w2wAppend(output, "#include <warp2wave/rtc/device/dialect.h>\n", "", "");
    for (size_t index = 0; index < W2W_LENGTH_OF(w2wrtcNames); index++) {
        const struct w2wrtcName* each = &w2wrtcNames[index];
        if (!sources->isNamed[index] || !each->replacement) continue;
        w2wAppend(output, "#if ", each->condition, "\n#define ");
        w2wAppend(output, each->name, " ", each->replacement);
        w2wAppend(output, "\n#endif\n", "", "");
    }
    for (int index = 0; index < sources->ownTypes.length; index++) {
        w2wAppend(output, "#define ", sources->ownTypes.at[index], " w2w_own_");
        w2wAppend(output, sources->ownTypes.at[index], "\n", "");
    }
}

static inline void w2wrtcClearSources(w2wrtcSources* sources) {
    w2wStrings* lists[] = {&sources->folders, &sources->paths,          &sources->keys,
                           &sources->texts,   &sources->supportHeaders, &sources->ownTypes};
    for (size_t index = 0; index < W2W_LENGTH_OF(lists); index++) w2wClearStrings(lists[index]);
}

W2W_END_HOST_CALLS
