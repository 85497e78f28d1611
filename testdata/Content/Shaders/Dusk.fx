// The sample game's finish: darker corners, and a ring that spreads from each star that is caught.

// How dark the corners are.
float Vignette = 0.45;
// Where the last star was caught, from 0 to 1 across and down, and how many seconds ago.
float2 RippleCenter;
float RippleAge = 10;

static const float2 Aspect = float2(16.0 / 9, 1);

sampler Scene : register(s0);

float4 Finish(float2 uv : TEXCOORD0) : COLOR0
{
    float2 outwards = (uv - RippleCenter) * Aspect;
    float ring = saturate(1 - abs(length(outwards) - RippleAge * 0.7) * 16) * saturate(1 - RippleAge * 1.6);
    float3 color = tex2D(Scene, uv - outwards * ring * 0.08).rgb + ring * float3(0.25, 0.2, 0.08);
    float2 fromMiddle = uv - 0.5;
    return float4(color * (1 - 2 * Vignette * dot(fromMiddle, fromMiddle)), 1);
}

technique Dusk
{
    pass
    {
        PixelShader = compile ps_2_0 Finish();
    }
}
