// The long shader of the software renderer's benchmark: four point lights with GGX highlights.

float4x4 Transform = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 };
float3 Lights[4] = { 0, 2.4, 3.2, 2.4, 0, 3.2, -2.4, 0, 3.2, 0, -2.4, 3.2 };
float3 Colors[4] = { 1, .9, .8, .5, .5, .9, .9, .3, .3, .2, .8, .2 };
float Roughness = 0.4;
sampler Sampler : register(s0);

struct Surface
{
    float3 position : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float2 texCoord : TEXCOORD2;
};

Surface Place(inout float4 position : POSITION, float3 normal : NORMAL, float2 texCoord : TEXCOORD0)
{
    Surface surface = { position.xyz, normal, texCoord };
    position = mul(position, Transform);
    return surface;
}

float facing(float3 a, float3 b)
{
    return saturate(dot(a, b));
}

float4 Shade(Surface surface) : COLOR
{
    float3 albedo = pow(tex2D(Sampler, surface.texCoord).rgb, 2.2);
    float3 n = normalize(surface.normal), v = normalize(float3(0, 0, 3) - surface.position), sum = 0;
    float3 f0 = lerp(0.04, albedo, 0.3);
    float r = Roughness + albedo.b * 0.3, alpha = r * r, nv = facing(n, v);
    for (int i = 0; i < 4; i++) {
        float3 l = normalize(Lights[i] - surface.position), h = normalize(l + v);
        float nl = facing(n, l), nh = facing(n, h);
        float d = nh * nh * (alpha * alpha - 1) + 1;
        float g = 0.5 / (lerp(2 * nl * nv, nl + nv, alpha) + 1e-4);
        float3 f = f0 + (1 - f0) * pow(1 - facing(v, h), 5);
        sum += (albedo * (1 - f) + f * (alpha * alpha / (d * d) * g)) * Colors[i] * nl;
    }
    return float4(pow(sum / (1 + sum), 1 / 2.2), 1);
}

technique Long
{
    pass
    {
        VertexShader = compile vs_3_0 Place();
        PixelShader = compile ps_3_0 Shade();
    }
}
