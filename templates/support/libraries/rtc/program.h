// NVRTC's programs. hipRTC's is made only when one is compiled, as the options say where its headers are.
#pragma once

#include "options.h"
#include "rewriting.h"

W2W_BEGIN_HOST_CALLS

typedef struct w2wnvrtcState {
    w2wStrings names, texts;  // the source's, and then the headers'
    w2wStrings expressions;
    w2wText log;
    hiprtcProgram compiled;
} w2wnvrtcState, *w2wnvrtcProgram;

static inline hiprtcResult w2wnvrtcCreateProgram(w2wnvrtcProgram* program, const char* source, const char* programName,
                                                 int headerCount, const char* const* headers,
                                                 const char* const* headerNames) {
    if (!program) return HIPRTC_ERROR_INVALID_PROGRAM;
    if (!source || headerCount < 0 || (headerCount && !(headers && headerNames))) return HIPRTC_ERROR_INVALID_INPUT;
    for (int index = 0; index < headerCount; index++)
        if (!headers[index] || !headerNames[index]) return HIPRTC_ERROR_INVALID_INPUT;
    if (!(*program = (w2wnvrtcProgram)calloc(1, sizeof **program))) return HIPRTC_ERROR_OUT_OF_MEMORY;
    w2wAddString(&(*program)->names, "", 0, programName && *programName ? programName : "default_program");
    w2wAddString(&(*program)->texts, "", 0, source);
    for (int index = 0; index < headerCount; index++) {
        w2wAddString(&(*program)->names, "", 0, headerNames[index]);
        w2wAddString(&(*program)->texts, "", 0, headers[index]);
    }
    return HIPRTC_SUCCESS;
}

static inline hiprtcResult w2wnvrtcDestroyProgram(w2wnvrtcProgram* program) {
    if (!program || !*program) return HIPRTC_ERROR_INVALID_PROGRAM;
    if ((*program)->compiled) hiprtcDestroyProgram(&(*program)->compiled);
    w2wClearStrings(&(*program)->names);
    w2wClearStrings(&(*program)->texts);
    w2wClearStrings(&(*program)->expressions);
    free((*program)->log.characters);
    free(*program);
    *program = NULL;
    return HIPRTC_SUCCESS;
}

static inline hiprtcResult w2wnvrtcAddNameExpression(w2wnvrtcProgram program, const char* expression) {
    if (!program) return HIPRTC_ERROR_INVALID_PROGRAM;
    if (!expression) return HIPRTC_ERROR_INVALID_INPUT;
    if (program->compiled) return HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    if (w2wFindString(&program->expressions, expression) < 0) w2wAddString(&program->expressions, "", 0, expression);
    return HIPRTC_SUCCESS;
}

// Makes hipRTC's program, from the texts as rtc/rewriting.h copies them and from the support headers.
static inline hiprtcResult w2wnvrtcAssemble(w2wnvrtcProgram program, const w2wrtcOptions* options,
                                            w2wrtcSources* sources, hiprtcProgram* assembled) {
    w2wText body = {NULL, 0, 0}, scrap = {NULL, 0, 0}, whole = {NULL, 0, 0};
    w2wStrings names = {NULL, 0}, texts = {NULL, 0};
    char numbered[48];
    for (int index = 1; index < program->names.length; index++) {
        const char* name = program->names.at[index];
        if (w2wFindString(&sources->keys, name) >= 0) continue;
        const int number = w2wrtcAddHeader(sources, name, name, program->texts.at[index]);
        if (!*name || *name == '/' || strstr(name, "..")) continue;
        // For an #include that a macro spells.
        w2wAddString(&names, "", 0, name);
        w2wAddString(&texts, numbered, (size_t)sprintf(numbered, "#include <w2w_header_%d>\n", number), "");
    }
    if (options->isDeviceByDefault) w2wAppend(&body, "#pragma clang force_cuda_host_device begin\n", "", "");
    w2wrtcReadText(sources, w2wTextOf(&options->lines), "options", &body);
    w2wAppend(&body, "#include <warp2wave/rtc/device/assert.h>\n", "", "");
    w2wrtcReadText(sources, program->texts.at[0], program->names.at[0], &body);
    for (int index = 0; index < program->expressions.length; index++)
        w2wrtcReadText(sources, program->expressions.at[index], "", &scrap);
    for (int index = 0; index < sources->texts.length; index++) {  // each may bring in more
        scrap.length = 0;
        w2wrtcReadText(sources, sources->texts.at[index], sources->paths.at[index], &scrap);
        w2wAddString(&names, numbered, (size_t)sprintf(numbered, "w2w_header_%d", index), "");
        w2wAddString(&texts, "", 0, scrap.characters);
    }
    for (size_t index = 0; index < W2W_LENGTH_OF(w2wrtcHeaders); index++) {
        w2wAddString(&names, "", 0, w2wrtcHeaders[index].name);
        w2wAddString(&texts, "", 0, w2wrtcHeaders[index].text);
    }
    w2wrtcWritePreamble(sources, &whole);
    w2wAppend(&whole, body.characters, "", "");
    hiprtcResult result = w2wrtcCreateProgram(assembled, whole.characters, "w2w_program.cu", names.length,
                                              (const char* const*)texts.at, (const char* const*)names.at);
    free(body.characters), free(scrap.characters), free(whole.characters);
    w2wClearStrings(&names), w2wClearStrings(&texts);
    return result;
}

static inline void w2wnvrtcKeepLog(w2wnvrtcProgram program, hiprtcProgram from) {
    size_t logSize = 0;
    if (w2wrtcGetProgramLogSize(from, &logSize) != HIPRTC_SUCCESS) return;
    char* text = (char*)w2wResized(NULL, logSize);
    if (w2wrtcGetProgramLog(from, text) == HIPRTC_SUCCESS) w2wAppend(&program->log, text, "", "");
    free(text);
}

static inline hiprtcResult w2wnvrtcCompileProgram(w2wnvrtcProgram program, int wordCount, const char* const* words) {
    if (!program) return HIPRTC_ERROR_INVALID_PROGRAM;
    if (wordCount < 0 || (wordCount > 0 && !words)) return HIPRTC_ERROR_INVALID_INPUT;
    for (int index = 0; index < wordCount; index++)
        if (!words[index]) return HIPRTC_ERROR_INVALID_INPUT;
    w2wrtcOptions options = {{NULL, 0}, {NULL, 0, 0}, 0};
    w2wrtcSources sources;
    memset(&sources, 0, sizeof sources);
    if (program->compiled) hiprtcDestroyProgram(&program->compiled);
    program->compiled = NULL;
    program->log.length = 0;
    w2wrtcReadOptions(words, wordCount, &options, &sources);

    hiprtcProgram assembled = NULL;
    hiprtcResult result = w2wnvrtcAssemble(program, &options, &sources, &assembled);
    for (int index = 0; index < program->expressions.length && result == HIPRTC_SUCCESS; index++)
        result = hiprtcAddNameExpression(assembled, program->expressions.at[index]);
    if (result == HIPRTC_SUCCESS) {
        result =
            w2wrtcCompileProgram(assembled, options.forCompiler.length, (const char* const*)options.forCompiler.at);
        w2wnvrtcKeepLog(program, assembled);
    }
    if (result == HIPRTC_ERROR_COMPILATION && sources.hasAssembly)
        w2wAppend(&program->log, "note: inline PTX is ported only where the text is constant, in one string or in a ",
                  "file of the tree.\n", "");
    if (result == HIPRTC_SUCCESS)
        program->compiled = assembled;
    else if (assembled)
        hiprtcDestroyProgram(&assembled);
    w2wrtcClearSources(&sources);
    w2wClearStrings(&options.forCompiler);
    free(options.lines.characters);
    return result;
}

static inline hiprtcResult w2wnvrtcGetProgramLogSize(w2wnvrtcProgram program, size_t* logSize) {
    if (!program || !logSize) return program ? HIPRTC_ERROR_INVALID_INPUT : HIPRTC_ERROR_INVALID_PROGRAM;
    *logSize = program->log.length + 1;
    return HIPRTC_SUCCESS;
}

static inline hiprtcResult w2wnvrtcGetProgramLog(w2wnvrtcProgram program, char* text) {
    if (!program || !text) return program ? HIPRTC_ERROR_INVALID_INPUT : HIPRTC_ERROR_INVALID_PROGRAM;
    memcpy(text, w2wTextOf(&program->log), program->log.length);
    text[program->log.length] = '\0';
    return HIPRTC_SUCCESS;
}

static inline hiprtcResult w2wnvrtcGetCodeSize(w2wnvrtcProgram program, size_t* codeSize) {
    return program && program->compiled ? hiprtcGetCodeSize(program->compiled, codeSize) : HIPRTC_ERROR_INVALID_PROGRAM;
}

static inline hiprtcResult w2wnvrtcGetCode(w2wnvrtcProgram program, char* code) {
    return program && program->compiled ? hiprtcGetCode(program->compiled, code) : HIPRTC_ERROR_INVALID_PROGRAM;
}

static inline hiprtcResult w2wnvrtcGetLoweredName(w2wnvrtcProgram program, const char* expression, const char** name) {
    if (!program) return HIPRTC_ERROR_INVALID_PROGRAM;
    if (!program->compiled) return HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    return hiprtcGetLoweredName(program->compiled, expression, name);
}

W2W_END_HOST_CALLS
