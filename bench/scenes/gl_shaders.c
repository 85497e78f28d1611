/* Times OpenGL on one of the software renderer's scenes, and prints as the shared gl_scenes.c does.

   gl_shaders SHADER.glsl VERTICES TEXTURE LEVELS PICTURE

   VERTICES holds triangles as floats: position, normal and texture coordinates. TEXTURE holds
   LEVELS levels of RGBA bytes, from 256x256 down. The last frame goes to PICTURE as RGBA bytes. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WIDTH = 1280, HEIGHT = 720, FRAMES = 10, STRIDE = 32 };

static void require(int condition, const char *problem) {
    if (!condition) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
}

/* A file's bytes, followed by a zero. */
static char *read_file(const char *path, long *len) {
    FILE *file = fopen(path, "rb");
    require(file && !fseek(file, 0, SEEK_END), path);
    *len = ftell(file);
    rewind(file);
    char *bytes = calloc(*len + 1, 1);
    require(bytes && fread(bytes, *len, 1, file) == 1 && !fclose(file), path);
    return bytes;
}

static void attach(GLuint program, GLenum stage, const char *prelude, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, (const char *[]){prelude, source}, NULL);
    glCompileShader(shader);
    GLint compiled;
    char log[1024] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    require(compiled, log);
    glAttachShader(program, shader);
}

static double milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

int main(int count, char **arguments) {
    require(count == 6, "usage: gl_shaders SHADER.glsl VERTICES TEXTURE LEVELS PICTURE");
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "there is no EGL");
    EGLContext context = eglCreateContext(display, NULL, NULL, NULL);
    require(eglMakeCurrent(display, NULL, NULL, context), "there is no OpenGL");

    GLuint framebuffer, target, buffer, program = glCreateProgram();
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, WIDTH, HEIGHT);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    glViewport(0, 0, WIDTH, HEIGHT);

    long len;
    const char *source = read_file(arguments[1], &len);
    attach(program, GL_VERTEX_SHADER, "#version 330\n#define VERTEX\n", source);
    attach(program, GL_FRAGMENT_SHADER, "#version 330\n", source);
    glLinkProgram(program);
    glUseProgram(program);

    const char *texels = read_file(arguments[3], &len);
    int levels = atoi(arguments[4]);
    for (int level = 0, side = 256; level < levels; texels += 4 * side * side, level++, side /= 2)
        glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);

    const char *vertices = read_file(arguments[2], &len);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, len, vertices, GL_STATIC_DRAW);
    for (size_t attribute = 0; attribute < 3; attribute++) {
        glEnableVertexAttribArray(attribute);
        glVertexAttribPointer(attribute, attribute < 2 ? 3 : 2, GL_FLOAT, 0, STRIDE, (void *)(12 * attribute));
    }

    /* The first frame compiles the shaders, and is not timed. */
    double start = 0;
    for (int frame = -1; frame < FRAMES; frame++) {
        if (frame == 0)
            start = milliseconds();
        glClear(GL_COLOR_BUFFER_BIT);
        glDrawArrays(GL_TRIANGLES, 0, len / STRIDE);
        glFinish();
    }
    printf("scene wall %.2f ms\n", (milliseconds() - start) / FRAMES);

    static char pixels[WIDTH * HEIGHT * 4];
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    require(!glGetError(), "OpenGL reported an error");
    FILE *picture = fopen(arguments[5], "wb");
    require(picture && fwrite(pixels, sizeof pixels, 1, picture) == 1 && !fclose(picture), arguments[5]);
}
