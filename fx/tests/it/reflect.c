/* Loads an effect binary through MojoShader, and prints what that sees.
 * Lines that start with `c` give the constant registers after a pass is applied. */
#define MOJOSHADER_EFFECT_SUPPORT
#include <mojoshader/mojoshader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float floats[2][1024];
static int ints[2][64];
static unsigned char bools[2][16];
static void *bound[2];

static void *compile(const char *name, const unsigned char *code, unsigned len, const MOJOSHADER_swizzle *swizzles,
                     unsigned swizzle_count, const MOJOSHADER_samplerMap *samplers, unsigned sampler_count) {
    const MOJOSHADER_parseData *shader = MOJOSHADER_parse("glsl120", name, code, len, NULL, 0, NULL, 0, NULL, NULL, NULL);
    if (shader->error_count > 0) {
        fprintf(stderr, "%s\n", shader->errors[0].error);
        exit(1);
    }
    return (void *)shader;
}
static void keep(void *shader) {}
static MOJOSHADER_parseData *parse_data(void *shader) { return shader; }
static void bind(void *vertex, void *pixel) { bound[0] = vertex, bound[1] = pixel; }
static void get_bound(void **vertex, void **pixel) { *vertex = bound[0], *pixel = bound[1]; }
static void map(float **vf, int **vi, unsigned char **vb, float **pf, int **pi, unsigned char **pb) {
    *vf = floats[0], *vi = ints[0], *vb = bools[0], *pf = floats[1], *pi = ints[1], *pb = bools[1];
}
static void unmap(void) {}
static const char *last_error(void) { return ""; }
static const char *text(const char *string) { return string ? string : ""; }

static void print_value(const MOJOSHADER_effect *effect, const MOJOSHADER_effectValue *value) {
    const MOJOSHADER_symbolTypeInfo *type = &value->type;
    printf(" %s:%s type %d", text(value->name), text(value->semantic), type->parameter_type);
    if (type->parameter_class != MOJOSHADER_SYMCLASS_OBJECT) {
        printf(" class %d %ux%u[%u] =", type->parameter_class, type->rows, type->columns, type->elements);
        for (unsigned at = 0; at < value->value_count; at++) printf(" %x", value->valuesI[at]);
    } else if (type->parameter_type == MOJOSHADER_SYMTYPE_STRING) {
        printf(" = %s", text(effect->objects[value->valuesI[0]].string.string));
    } else if (type->parameter_type >= MOJOSHADER_SYMTYPE_SAMPLER && type->parameter_type <= MOJOSHADER_SYMTYPE_SAMPLERCUBE) {
        for (unsigned at = 0; at < value->value_count; at++) {
            const MOJOSHADER_effectSamplerState *state = &value->valuesSS[at];
            int word = state->value.valuesI[0];
            if (state->type == MOJOSHADER_SAMP_TEXTURE) printf(" texture=%s", text(effect->objects[word].mapping.name));
            else printf(" %d=%x", state->type, word);
        }
    }
}

static void print_pass(MOJOSHADER_effect *effect, const MOJOSHADER_effectTechnique *technique, unsigned index) {
    const MOJOSHADER_effectPass *pass = &technique->passes[index];
    MOJOSHADER_effectStateChanges changes;
    unsigned count;
    printf("pass %s %s", text(technique->name), text(pass->name));
    for (unsigned at = 0; at < pass->state_count; at++) {
        printf(" %d", pass->states[at].type);
        if (pass->states[at].type < MOJOSHADER_RS_VERTEXSHADER) printf("=%x", pass->states[at].value.valuesI[0]);
    }
    memset(floats, 0, sizeof floats);
    bind(NULL, NULL);
    MOJOSHADER_effectSetTechnique(effect, technique);
    MOJOSHADER_effectBegin(effect, &count, 0, &changes);
    MOJOSHADER_effectBeginPass(effect, index);
    for (int stage = 0; stage < 2; stage++) {
        printf("\nc");
        for (int at = 0; at < 256; at++) printf(" %.9g", floats[stage][at]);
    }
    printf("\n");
    MOJOSHADER_effectEndPass(effect);
    MOJOSHADER_effectEnd(effect);
}

int main(int count, char **arguments) {
    static unsigned char file[1 << 23];
    MOJOSHADER_effectShaderContext context = {compile, keep, keep, parse_data, bind, get_bound, map, unmap, last_error};
    size_t len = fread(file, 1, sizeof file, fopen(arguments[1], "rb"));
    MOJOSHADER_effect *effect = MOJOSHADER_compileEffect(file, len, NULL, 0, NULL, 0, &context);
    if (!effect || effect->error_count > 0) return 1;
    for (int at = 0; at < effect->param_count; at++) {
        const MOJOSHADER_effectParam *parameter = &effect->params[at];
        printf("parameter");
        print_value(effect, &parameter->value);
        for (unsigned note = 0; note < parameter->annotation_count; note++) print_value(effect, &parameter->annotations[note]);
        printf("\n");
    }
    for (int at = 0; at < effect->technique_count; at++)
        for (unsigned pass = 0; pass < effect->techniques[at].pass_count; pass++) print_pass(effect, &effect->techniques[at], pass);
    return 0;
}
