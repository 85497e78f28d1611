#include "Common.fxh"

// The ends of a range of alpha, then 1 to keep the pixels in it or -1 to keep the others.
float3 AlphaRange;

Varyings Main(Vertex vertex, out float4 position : POSITION0, uniform bool colored)
{
    Varyings result = Project(vertex, position);
    result.uv = vertex.uv;
    if (colored) result.diffuse *= vertex.color;
    return result;
}

float4 Tested(Varyings input, uniform bool fog) : COLOR0
{
    float4 color = tex2D(Surface, input.uv) * input.diffuse;
    clip(color.a >= AlphaRange.x && color.a < AlphaRange.y ? AlphaRange.z : -AlphaRange.z);
    return Fogged(color, input, fog);
}

VertexShader VertexShaders[2] = { compile vs_2_0 Main(false), compile vs_2_0 Main(true) };
PixelShader PixelShaders[2] = { compile ps_2_0 Tested(false), compile ps_2_0 Tested(true) };

TECHNIQUE(AlphaTest)
