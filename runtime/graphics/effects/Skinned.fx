#include "Lights.fxh"

float4x3 Bones[72];

Varyings Main(Vertex vertex, out float4 position : POSITION0,
    uniform bool textured, uniform int weights, uniform int lighting)
{
    float4x3 skin = 0;
    for (int i = 0; i < weights; i++) skin += Bones[vertex.bones[i]] * vertex.weights[i];
    vertex.position.xyz = mul(vertex.position, skin);
    vertex.normal = mul(vertex.normal, (float3x3)skin);
    Varyings result = Lit(vertex, lighting, position);
    if (textured) result.uv = vertex.uv;
    return result;
}

#define BY_LIGHTING(textured, weights) compile vs_2_0 Main(textured, weights, FIRST_LIGHT), \
    compile vs_2_0 Main(textured, weights, PER_PIXEL), compile vs_2_0 Main(textured, weights, ALL_LIGHTS)
#define BY_WEIGHTS(textured) BY_LIGHTING(textured, 1), BY_LIGHTING(textured, 2), BY_LIGHTING(textured, 4)

VertexShader VertexShaders[18] = { BY_WEIGHTS(false), BY_WEIGHTS(true) };
PixelShader PixelShaders[16] = { LIT_PIXEL_SHADERS(false), LIT_PIXEL_SHADERS(true) };

TECHNIQUE(Skinned)
