// A texture times a colour, or with LONG defined what long.fx computes.

#ifdef VERTEX

layout(location = 0) in vec3 Position;
layout(location = 1) in vec3 Normal;
layout(location = 2) in vec2 TexCoord;
out vec3 position, normal;
out vec2 texCoord;
out vec4 color;

uniform mat4 Transform = mat4(1);
uniform vec4 Diffuse = vec4(1);

void main()
{
    // Rows from the top and Direct3D 9's pixel centres, so that the pictures can be compared.
    gl_Position = Transform * vec4(Position, 1) * vec4(1, -1, 1, 1) + vec4(1. / 1280, 1. / 720, 0, 0);
    position = Position;
    normal = Normal;
    texCoord = TexCoord;
    color = Diffuse;
}

#else

in vec3 position, normal;
in vec2 texCoord;
in vec4 color;
out vec4 result;

uniform sampler2D Sampler;
uniform vec3 Lights[4] = vec3[](vec3(0, 2.4, 3.2), vec3(2.4, 0, 3.2), vec3(-2.4, 0, 3.2), vec3(0, -2.4, 3.2));
uniform vec3 Colors[4] = vec3[](vec3(1, .9, .8), vec3(.5, .5, .9), vec3(.9, .3, .3), vec3(.2, .8, .2));
uniform float Roughness = 0.4;

float facing(vec3 a, vec3 b)
{
    return clamp(dot(a, b), 0, 1);
}

void main()
{
#ifdef LONG
    vec3 albedo = pow(texture(Sampler, texCoord).rgb, vec3(2.2));
    vec3 n = normalize(normal), v = normalize(vec3(0, 0, 3) - position), sum = vec3(0);
    vec3 f0 = mix(vec3(0.04), albedo, 0.3);
    float r = Roughness + albedo.b * 0.3, alpha = r * r, nv = facing(n, v);
    for (int i = 0; i < 4; i++) {
        vec3 l = normalize(Lights[i] - position), h = normalize(l + v);
        float nl = facing(n, l), nh = facing(n, h);
        float d = nh * nh * (alpha * alpha - 1) + 1;
        float g = 0.5 / (mix(2 * nl * nv, nl + nv, alpha) + 1e-4);
        vec3 f = f0 + (1 - f0) * pow(1 - facing(v, h), 5);
        sum += (albedo * (1 - f) + f * (alpha * alpha / (d * d) * g)) * Colors[i] * nl;
    }
    result = vec4(pow(sum / (1 + sum), vec3(1 / 2.2)), 1);
#else
    result = texture(Sampler, texCoord) * color;
#endif
}

#endif
