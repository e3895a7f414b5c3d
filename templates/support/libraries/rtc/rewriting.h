// Copies a text that is compiled at run time, token by token, into what hipRTC is given.
#pragma once

#include "sources.h"

W2W_BEGIN_HOST_CALLS

// Where the text goes on, after the `#` at `at`.
static inline const char* w2wrtcReadDirective(w2wrtcSources* sources, const char* at, const char* path,
                                              w2wText* output) {
    const char* word = at + 1 + strspn(at + 1, " \t");
    if (strspn(word, W2W_WORD_CHARACTERS) == 7 && strncmp(word, "include", 7) == 0) {
        const char* opener = word + 7 + strspn(word + 7, " \t");
        if (*opener == '"' || *opener == '<') {
            const char* closer = opener + 1 + strcspn(opener + 1, "\">\n");
            w2wText name = {NULL, 0, 0};
            w2wAppendSome(&name, opener + 1, (size_t)(closer - opener - 1));
            closer += *closer == '"' || *closer == '>';
            if (!w2wrtcResolveInclude(sources, name.characters, path, *opener == '"', output))
                w2wAppendSome(output, at, (size_t)(closer - at));
            free(name.characters);
            return closer;
        }
        // A macro names the header, which may then use any intrinsic.
        w2wrtcNeedNames(sources, "__", 2, 1);
    }
    w2wAppendSome(output, at, 1);
    return at + 1;
}

// The end of the comment, literal, word or other character that starts at `at`.
static inline const char* w2wrtcTokenEnd(const char* at) {
    const char* end = at + strspn(at, W2W_WORD_CHARACTERS);
    if (end > at && *end == '"' && end[-1] == 'R') {
        const size_t delimiterLength = strcspn(end + 1, "(");
        for (const char* closer = end; (closer = strchr(closer + 1, ')'));)
            if (strncmp(closer + 1, end + 1, delimiterLength) == 0 && closer[delimiterLength + 1] == '"')
                return closer + delimiterLength + 2;
    }
    while (*at >= '0' && *at <= '9' && *end == '\'') end += 1 + strspn(end + 1, W2W_WORD_CHARACTERS);
    if (end > at) return end;
    if (at[0] == '/' && at[1] == '/') return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') return (end = strstr(at + 2, "*/")) ? end + 2 : at + strlen(at);
    if (*at != '"' && *at != '\'') return at + 1;
    for (end = at + 1; *end && *end != *at && *end != '\n'; end++) end += *end == '\\' && end[1];
    return end + (*end == *at);
}

static inline int w2wrtcIsAmong(const char* words, const char* word, size_t length) {
    for (; *words; words += strcspn(words, " ") + 1)
        if (strncmp(words, word, length) == 0 && words[length] == ' ') return 1;
    return 0;
}

static inline void w2wrtcReadWord(w2wrtcSources* sources, const char* word, size_t length, const char* previous) {
    const char* types = "int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t intptr_t uintptr_t ";
    const char following = word[length + strspn(word + length, " \t")];
    w2wrtcNeedNames(sources, word, length, sources->pastes && length > 4 && word[0] == '_' && word[1] == '_');
    sources->hasAssembly |= w2wrtcIsAmong("asm __asm __asm__ ", word, length);
    // NVRTC has none of these types, so programs declare them, and not always as we do.
    const int isDeclared =
        following == ';' ? *previous != ':' && *previous != '=' : strncmp(previous, "using ", 6) == 0;
    if (isDeclared && w2wrtcIsAmong(types, word, length)) w2wAddString(&sources->ownTypes, word, length, "");
}

// Whether the count of a shift starts here, and is more than a number.
static inline int w2wrtcIsComputedCount(const char* at) {
    at += strspn(at, " \t\r\n\\");
    if (*at < '0' || *at > '9') return *at && strchr(W2W_WORD_CHARACTERS "(*+-~", *at);
    at = w2wrtcTokenEnd(at);
    at += strspn(at, " \t");
    return *at && strchr("+-*", *at);
}

// Whether the `static` at `at` is that of a device variable, which NVRTC lets the host find by name and clang does not.
static inline int w2wrtcHidesVariable(const char* at, const char* previous) {
    const char* spaces = "__constant__ __device__ __managed__ ";
    if (strncmp(at, "static ", 7) != 0 || !strchr(";=[", at[strcspn(at, ";=[({\n")])) return 0;
    const char* next = at + 6 + strspn(at + 6, " \t");
    return w2wrtcIsAmong(spaces, next, strspn(next, W2W_WORD_CHARACTERS)) ||
           w2wrtcIsAmong(spaces, previous, strspn(previous, W2W_WORD_CHARACTERS));
}

// Copies one text, with its includes resolved and with each shift's count marked for rtc/device/shifts.h.
static inline void w2wrtcReadText(w2wrtcSources* sources, const char* at, const char* path, w2wText* output) {
    unsigned openAngles[256] = {0};  // at each depth of brackets, which tells a shift from the end of two templates
    unsigned char depth = 0;
    const char* previous = "";
    if (strncmp(at, "\xef\xbb\xbf", 3) == 0) at += 3;
    w2wAppend(output, "#line 1 \"", "", "");
    for (const char* each = path; *each; each++) w2wAppendSome(output, strchr("\"\\\n", *each) ? "/" : each, 1);
    w2wAppend(output, "\"\n", "", "");
    sources->pastes |= strstr(at, "##") != NULL;
    w2wrtcNeedMentionedHeaders(sources, at);
    while (*at) {
        if (*at == '#') {
            at = w2wrtcReadDirective(sources, at, path, output);
            continue;
        }
        const char* end = w2wrtcTokenEnd(at);
        int isShift = 0;
        if (strchr(W2W_WORD_CHARACTERS, *at)) {
            w2wrtcReadWord(sources, at, (size_t)(end - at), previous);
        } else if (strchr("([{", *at)) {
            openAngles[++depth] = 0;
        } else if (strchr(")]}", *at)) {
            depth--;
        } else if (*at == ';') {
            openAngles[depth] = 0;
        } else if ((*at == '<' || (*at == '>' && openAngles[depth] < 2)) && at[1] == *at) {
            isShift = at[2] != *at && strncmp(previous, "operator", 8) != 0 && *previous != '.';
            end = at + 2 + (at[2] == '=' || at[2] == *at);
        } else if (*at == '>' && at[1] == '>') {
            openAngles[depth] -= 2, end++;
        } else if (strchr("<>", *at) ? at[1] == '=' : *at == '-' && at[1] == '>') {
            end++;
        } else if (*at == '<' || (*at == '>' && openAngles[depth])) {
            openAngles[depth] += *at == '<' ? 1 : -1;
        }
        if (depth || !w2wrtcHidesVariable(at, previous)) w2wAppendSome(output, at, (size_t)(end - at));
        if (isShift && w2wrtcIsComputedCount(end)) w2wAppend(output, " w2w_by +", " ", "");
        if (!strchr(" \t\r\n", *at)) previous = at;
        at = end;
    }
    w2wAppend(output, "\n", "", "");
}

W2W_END_HOST_CALLS
