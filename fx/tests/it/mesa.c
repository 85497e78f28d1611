/* Draws with two GLSL shaders in Mesa, without a display, as MonoGame draws to a render target.
 *
 * Standard input has lines of "vertex FILE", "pixel FILE", "uniform NAME COUNT NUMBERS",
 * "texture NAME SLOT NUMBERS" (16x16 RGBA; "sampler NAME SLOT" leaves the slot empty) and
 * "attribute NAME NUMBERS" (six vertices). Standard output gets 64x64 RGBA bytes. */

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float *numbers(int count) {
    float *all = malloc(count * sizeof *all);
    for (int i = 0; i < count; i++) if (scanf("%f", all + i) != 1) exit(2);
    return all;
}

static void attach(GLuint program, GLenum stage, const char *path) {
    static char text[1 << 20];
    const char *start = text;
    GLint len = fread(text, 1, sizeof text, fopen(path, "r"));
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &start, &len);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

int main(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) return 3;
    if (!eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, NULL))) return 3;
    GLuint frame, color, program = glCreateProgram();
    glGenFramebuffers(1, &frame);
    glGenRenderbuffers(1, &color);
    glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 64, 64);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glViewport(0, 0, 64, 64);
    glClearColor(100 / 255.f, 149 / 255.f, 237 / 255.f, 1);
    glClear(GL_COLOR_BUFFER_BIT);

    char command[16], name[4096];
    while (scanf("%15s %4095s", command, name) == 2) {
        if (!strcmp(command, "vertex")) {
            attach(program, GL_VERTEX_SHADER, name);
        } else if (!strcmp(command, "pixel")) {
            attach(program, GL_FRAGMENT_SHADER, name);
            glLinkProgram(program);
            glGetProgramInfoLog(program, sizeof name, NULL, name);
            fputs(name, stderr);
            glUseProgram(program);
        } else if (!strcmp(command, "uniform")) {
            int count = *numbers(1);
            glUniform4fv(glGetUniformLocation(program, name), count, numbers(4 * count));
        } else if (!strcmp(command, "attribute")) {
            GLint location = glGetAttribLocation(program, name);
            glEnableVertexAttribArray(location);
            glVertexAttribPointer(location, 4, GL_FLOAT, GL_FALSE, 0, numbers(24));
        } else {
            int slot = *numbers(1);
            glUniform1i(glGetUniformLocation(program, name), slot);
            if (!strcmp(command, "sampler")) continue;
            glActiveTexture(GL_TEXTURE0 + slot);
            glBindTexture(GL_TEXTURE_2D, slot + 1);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
            glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 16, 16, 0, GL_RGBA, GL_FLOAT, numbers(1024));
        }
    }
    static unsigned char pixels[4 * 64 * 64];
    glDrawArrays(GL_TRIANGLES, 0, 6);
    glReadPixels(0, 0, 64, 64, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    fwrite(pixels, 1, sizeof pixels, stdout);
    return glGetError() != GL_NO_ERROR;
}
