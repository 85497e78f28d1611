#include "Lights.fxh"

samplerCUBE Environment : register(s1);
float Reflectance;
float Fresnel;
// What the environment's alpha adds.
float3 Gleam;

Varyings Main(Vertex vertex, out float4 position : POSITION0, uniform bool fresnel)
{
    Varyings surface = Lit(vertex, PER_PIXEL, position);
    Varyings result = Lit(vertex, ALL_LIGHTS, position);
    float3 toEye = normalize(Eye - surface.place);
    result.uv = vertex.uv;
    result.direction = reflect(-toEye, surface.direction);
    result.extra.rgb = Reflectance;
    if (fresnel) result.extra.rgb *= pow(max(1 - abs(dot(toEye, surface.direction)), 0), Fresnel);
    return result;
}

float4 Reflected(Varyings input, uniform bool fog) : COLOR0
{
    float4 color = tex2D(Surface, input.uv) * input.diffuse;
    float4 around = texCUBE(Environment, input.direction) * color.a;
    color.rgb = lerp(color.rgb, around.rgb, input.extra.r) + Gleam * around.a;
    return Fogged(color, input, fog);
}

VertexShader VertexShaders[2] = { compile vs_2_0 Main(false), compile vs_2_0 Main(true) };
PixelShader PixelShaders[2] = { compile ps_2_0 Reflected(false), compile ps_2_0 Reflected(true) };

TECHNIQUE(EnvironmentMap)
