// NVTX's marks and ranges, on ROCTX. Only the text reaches the profiler: ROCTX has no colours, payloads or domains.
//
// NVTX needs no library, and does nothing unless a tool is attached. To keep that, ROCTX is referred to weakly: link
// or preload it to record.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak)) void roctxMarkA(const char* message);
__attribute__((weak)) int roctxRangePushA(const char* message);
__attribute__((weak)) int roctxRangePop(void);
__attribute__((weak)) uint64_t roctxRangeStartA(const char* message);
__attribute__((weak)) void roctxRangeStop(uint64_t range);

#ifdef __cplusplus
}
#endif

#define W2WTX_VERSION 3
#define W2WTX_NO_PUSH_POP_TRACKING (-2)
#define W2WTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(w2wtxEventAttributes_t))

typedef uint64_t w2wtxRangeId_t;
typedef struct w2wtxDomain* w2wtxDomainHandle_t;
typedef struct w2wtxString* w2wtxStringHandle_t;

typedef enum w2wtxColorType_t { W2WTX_COLOR_UNKNOWN, W2WTX_COLOR_ARGB } w2wtxColorType_t;

typedef enum w2wtxMessageType_t {
    W2WTX_MESSAGE_UNKNOWN,
    W2WTX_MESSAGE_TYPE_ASCII,
    W2WTX_MESSAGE_TYPE_UNICODE,
    W2WTX_MESSAGE_TYPE_REGISTERED
} w2wtxMessageType_t;

typedef enum w2wtxPayloadType_t {
    W2WTX_PAYLOAD_UNKNOWN,
    W2WTX_PAYLOAD_TYPE_UNSIGNED_INT64,
    W2WTX_PAYLOAD_TYPE_INT64,
    W2WTX_PAYLOAD_TYPE_DOUBLE,
    W2WTX_PAYLOAD_TYPE_UNSIGNED_INT32,
    W2WTX_PAYLOAD_TYPE_INT32,
    W2WTX_PAYLOAD_TYPE_FLOAT
} w2wtxPayloadType_t;

typedef union w2wtxMessageValue_t {
    const char* ascii;
    const wchar_t* unicode;
    w2wtxStringHandle_t registered;
} w2wtxMessageValue_t;

typedef struct w2wtxEventAttributes_t {
    uint16_t version;
    uint16_t size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType;
    int32_t reserved0;
    union {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    w2wtxMessageValue_t message;
} w2wtxEventAttributes_t;

static inline void w2wtxMarkA(const char* message) {
    if (roctxMarkA) roctxMarkA(message);
}

static inline int w2wtxRangePushA(const char* message) {
    return roctxRangePushA ? roctxRangePushA(message) : W2WTX_NO_PUSH_POP_TRACKING;
}

static inline int w2wtxRangePop(void) { return roctxRangePop ? roctxRangePop() : W2WTX_NO_PUSH_POP_TRACKING; }

static inline w2wtxRangeId_t w2wtxRangeStartA(const char* message) {
    return roctxRangeStartA ? roctxRangeStartA(message) : 0;
}

static inline void w2wtxRangeEnd(w2wtxRangeId_t range) {
    if (roctxRangeStop) roctxRangeStop(range);
}

typedef struct w2wtxLabel {
    char text[256];
} w2wtxLabel;

// ROCTX takes only narrow text. What does not fit is cut, and what is not ASCII becomes a question mark.
static inline const char* w2wtxNarrow(const wchar_t* message, w2wtxLabel* label) {
    size_t used = 0;
    for (; message[used] && used + 1 < sizeof label->text; used++) {
        label->text[used] = (uint32_t)message[used] < 128 ? (char)message[used] : '?';
    }
    label->text[used] = '\0';
    return label->text;
}

static inline const char* w2wtxMessageOf(const w2wtxEventAttributes_t* attributes, w2wtxLabel* label) {
    if (attributes->messageType == W2WTX_MESSAGE_UNKNOWN || !attributes->message.ascii) return "";
    if (attributes->messageType == W2WTX_MESSAGE_TYPE_UNICODE) return w2wtxNarrow(attributes->message.unicode, label);
    if (attributes->messageType == W2WTX_MESSAGE_TYPE_REGISTERED) return (const char*)attributes->message.registered;
    return attributes->message.ascii;
}

static inline void w2wtxMarkW(const wchar_t* message) {
    w2wtxLabel label;
    w2wtxMarkA(w2wtxNarrow(message, &label));
}

static inline void w2wtxMarkEx(const w2wtxEventAttributes_t* attributes) {
    w2wtxLabel label;
    w2wtxMarkA(w2wtxMessageOf(attributes, &label));
}

static inline int w2wtxRangePushW(const wchar_t* message) {
    w2wtxLabel label;
    return w2wtxRangePushA(w2wtxNarrow(message, &label));
}

static inline int w2wtxRangePushEx(const w2wtxEventAttributes_t* attributes) {
    w2wtxLabel label;
    return w2wtxRangePushA(w2wtxMessageOf(attributes, &label));
}

static inline w2wtxRangeId_t w2wtxRangeStartW(const wchar_t* message) {
    w2wtxLabel label;
    return w2wtxRangeStartA(w2wtxNarrow(message, &label));
}

static inline w2wtxRangeId_t w2wtxRangeStartEx(const w2wtxEventAttributes_t* attributes) {
    w2wtxLabel label;
    return w2wtxRangeStartA(w2wtxMessageOf(attributes, &label));
}

// Every domain is the default one, whose handle is null.
static inline w2wtxDomainHandle_t w2wtxDomainCreate(const void* domainName) {
    (void)domainName;
    return NULL;
}

static inline void w2wtxDomainDestroy(w2wtxDomainHandle_t domain) { (void)domain; }

// The handle is a copy of the text. As in NVTX, it lasts as long as the process.
static inline w2wtxStringHandle_t w2wtxDomainRegisterStringA(w2wtxDomainHandle_t domain, const char* text) {
    (void)domain;
    if (!roctxMarkA) return NULL;
    void* copied = malloc(strlen(text) + 1);
    return (w2wtxStringHandle_t)(copied ? memcpy(copied, text, strlen(text) + 1) : NULL);
}

static inline w2wtxStringHandle_t w2wtxDomainRegisterStringW(w2wtxDomainHandle_t domain, const wchar_t* text) {
    w2wtxLabel label;
    return w2wtxDomainRegisterStringA(domain, w2wtxNarrow(text, &label));
}

static inline void w2wtxDomainMarkEx(w2wtxDomainHandle_t domain, const w2wtxEventAttributes_t* attributes) {
    (void)domain;
    w2wtxMarkEx(attributes);
}

static inline int w2wtxDomainRangePushEx(w2wtxDomainHandle_t domain, const w2wtxEventAttributes_t* attributes) {
    (void)domain;
    return w2wtxRangePushEx(attributes);
}

static inline w2wtxRangeId_t w2wtxDomainRangeStartEx(w2wtxDomainHandle_t domain,
                                                     const w2wtxEventAttributes_t* attributes) {
    (void)domain;
    return w2wtxRangeStartEx(attributes);
}

static inline int w2wtxDomainRangePop(w2wtxDomainHandle_t domain) {
    (void)domain;
    return w2wtxRangePop();
}

static inline void w2wtxDomainRangeEnd(w2wtxDomainHandle_t domain, w2wtxRangeId_t range) {
    (void)domain;
    w2wtxRangeEnd(range);
}

// ROCTX cannot name threads, streams and the like. The arguments are still evaluated.
#define w2wtxName(object, objectName) ((void)(object), (void)(objectName))
#define w2wtxDomainNameCategory(domain, category, categoryName) ((void)(domain), w2wtxName(category, categoryName))

static inline void w2wtxInitialize(const void* reserved) { (void)reserved; }
