/* Drives FAudio without a sound card, at 48 kHz in stereo.
 *
 *   faudio cues SECONDS PACED FILE... -- CUE...
 *     Opens the .xgs, .xwb and .xsb files and writes SECONDS of each cue as floats. FACT times its
 *     events by the wall clock, so they fall in the right places only if PACED is 1.
 *   faudio crowd SECONDS COUNT FILE... -- CUE
 *     Plays COUNT of the cue at once, and prints the nanoseconds that starting and mixing them took.
 *   faudio voices COUNT SECONDS EFFECTS FORMAT SAMPLES
 *     Loops COUNT voices of the WAVEFORMATEX and samples in those files, and prints the nanoseconds
 *     that mixing took. EFFECTS is a sum of 1 for a filter and 2 for a send to the reverb.
 *   faudio mix COUNT SECONDS EFFECTS FORMAT SAMPLES
 *     The same, but writes the mix.
 */
#include <FACT.h>
#include <FAudioFX.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define RATE 48000
#define CHECK(call) do { if (call) { fprintf(stderr, "failed: %s\n", #call); exit(1); } } while (0)

static FAudio *audio;
static FAudioMasteringVoice *master;
static FAudioEngineCallEXT volatile engine_call;
static uint32_t quantum;

/* The dummy device's thread only hands the mixing function over. */
static void intercept(FAudioEngineCallEXT call, FAudio *unused, float *output, void *user) {
    engine_call = call;
}

static void *load(const char *path, uint32_t *len) {
    FILE *file = fopen(path, "rb");
    CHECK(!file || fseek(file, 0, SEEK_END));
    *len = ftell(file);
    rewind(file);
    void *bytes = malloc(*len);
    CHECK(fread(bytes, 1, *len, file) != *len);
    fclose(file);
    return bytes;
}

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void mix(double seconds, int is_paced, int is_written) {
    static float block[2 * RATE];
    long long start = now();
    for (long frame = 0, frames = seconds * RATE; frame < frames; frame += quantum) {
        while (is_paced && now() - start < frame * 1000000000LL / RATE) usleep(500);
        memset(block, 0, 2 * quantum * sizeof(float));
        engine_call(audio, block);
        if (is_written) fwrite(block, 2 * sizeof(float), frames - frame < quantum ? frames - frame : quantum, stdout);
    }
}

/* Opens files as far as the `--`, and leaves `*rest` there. */
static FACTSoundBank *open_banks(char ***rest) {
    char **arguments = *rest;
    FACTAudioEngine *engine;
    FACTSoundBank *sounds = NULL;
    CHECK(FACTCreateEngine(0, &engine));
    for (; strcmp(*arguments, "--"); arguments++) {
        uint32_t len;
        unsigned char *bytes = load(*arguments, &len);
        FACTWaveBank *waves;
        if (strstr(*arguments, ".xgs")) {
            FACTRuntimeParameters parameters = {
                .pGlobalSettingsBuffer = bytes, .globalSettingsBufferSize = len, .pXAudio2 = audio, .pMasteringVoice = master};
            CHECK(FACTAudioEngine_Initialize(engine, &parameters));
        } else if (strstr(*arguments, ".xsb")) {
            CHECK(FACTAudioEngine_CreateSoundBank(engine, bytes, len, 0, 0, &sounds));
        } else if (bytes[bytes[0] == 'W' ? 52 : 55] & FACT_WAVEBANK_TYPE_STREAMING) {
            FACTStreamingParameters parameters = {.file = FAudio_fopen(*arguments)};
            CHECK(FACTAudioEngine_CreateStreamingWaveBank(engine, &parameters, &waves));
        } else {
            CHECK(FACTAudioEngine_CreateInMemoryWaveBank(engine, bytes, len, 0, 0, &waves));
        }
    }
    *rest = arguments;
    return sounds;
}

static void crowd(char **arguments) {
    double seconds = atof(*arguments++);
    int count = atoi(*arguments++);
    FACTSoundBank *sounds = open_banks(&arguments);
    uint16_t index = FACTSoundBank_GetCueIndex(sounds, arguments[1]);
    long long start = now();
    while (count--) CHECK(index == FACTINDEX_INVALID || FACTSoundBank_Play(sounds, index, 0, 0, NULL));
    long long starting = now() - start;
    /* What FACT's own thread does meanwhile is not counted. */
    usleep(150000);
    start = now();
    mix(seconds, 0, 0);
    printf("%lld\n", starting + now() - start);
}

static void cues(char **arguments) {
    double seconds = atof(*arguments++);
    int is_paced = atoi(*arguments++);
    FACTSoundBank *sounds = open_banks(&arguments);
    while (*++arguments) {
        FACTCue *cue;
        uint16_t index = FACTSoundBank_GetCueIndex(sounds, *arguments);
        CHECK(index == FACTINDEX_INVALID || FACTSoundBank_Play(sounds, index, 0, 0, &cue));
        /* FACT's own thread starts the waves and sets their levels. */
        if (!is_paced) usleep(150000);
        mix(seconds, is_paced, 1);
        FACTCue_Destroy(cue);
        /* Lets the reverb die away. */
        mix(12, 0, 0);
    }
}

static void voices(char **arguments, int is_written) {
    int count = atoi(arguments[0]), effects = atoi(arguments[2]);
    uint32_t len;
    FAudioWaveFormatEx *format = load(arguments[3], &len);
    FAudioBuffer buffer = {.Flags = FAUDIO_END_OF_STREAM, .LoopCount = FAUDIO_LOOP_INFINITE};
    buffer.pAudioData = load(arguments[4], &buffer.AudioBytes);
    FAudioSendDescriptor targets[2] = {{0, master}, {0, NULL}};
    FAudioVoiceSends sends = {effects & 2 ? 2 : 1, targets};
    if (effects & 2) {
        FAudioEffectDescriptor reverb = {NULL, 1, 1};
        FAudioEffectChain chain = {1, &reverb};
        CHECK(FAudioCreateReverb(&reverb.pEffect, 0));
        CHECK(FAudio_CreateSubmixVoice(audio, &targets[1].pOutputVoice, 1, RATE, 0, 0, NULL, &chain));
    }
    for (int index = 0; index < count; index++) {
        FAudioSourceVoice *voice;
        /* 2 sin(pi 1000 / 48000) is a cutoff of 1 kHz. */
        FAudioFilterParameters filter = {FAudioLowPassFilter, 0.1308063f, 1};
        CHECK(FAudio_CreateSourceVoice(audio, &voice, format, effects & 1 ? FAUDIO_VOICE_USEFILTER : 0, 2, NULL, &sends, NULL));
        if (effects & 1) CHECK(FAudioVoice_SetFilterParameters(voice, &filter, 0));
        CHECK(FAudioVoice_SetVolume(voice, 1.0f / count, 0));
        CHECK(FAudioSourceVoice_SubmitSourceBuffer(voice, &buffer, NULL) || FAudioSourceVoice_Start(voice, 0, 0));
    }
    long long start = now();
    mix(atof(arguments[1]), 0, is_written);
    if (!is_written) printf("%lld\n", now() - start);
}

int main(int count, char **arguments) {
    uint32_t rate;
    setenv("SDL_AUDIODRIVER", "dummy", 1);
    CHECK(count < 5 || FAudioCreate(&audio, 0, FAUDIO_DEFAULT_PROCESSOR));
    FAudio_SetEngineProcedureEXT(audio, intercept, NULL);
    CHECK(FAudio_CreateMasteringVoice(audio, &master, 2, RATE, 0, 0, NULL));
    FAudio_GetProcessingQuantum(audio, &quantum, &rate);
    while (!engine_call) usleep(1000);
    if (strcmp(arguments[1], "cues") == 0) cues(arguments + 2);
    else if (strcmp(arguments[1], "crowd") == 0) crowd(arguments + 2);
    else voices(arguments + 2, strcmp(arguments[1], "mix") == 0);
    fflush(stdout);
    _exit(0);
}
