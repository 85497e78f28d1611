// Uses what MonoGame's own compiler loses, and much of the instruction set.

float4x4 Transform;
row_major float4x3 Shear = { 1, 0.1, 0,  0, 0.9, 0.2,  0.1, 0, 1,  0, 0.05, 0 };
float4x3 Bones[3];
float4 Tint = float4(0.9, 0.8, 0.7, 1);
float2 Taps[3] = { float2(0.1, 0), float2(0, 0.2), float2(-0.15, 0.05) };
int Rounds = 3;
bool Inverts = true;
float Unused = 7;
string Remark = "MonoGame would refuse this";

texture Base;
sampler BaseSampler = sampler_state { Texture = <Base>; };
Texture2D Detail : register(t2);
SamplerState Smooth;

struct Link
{
    float4 Position : SV_POSITION;
    float4 Color : COLOR0;
    float2 Place : TEXCOORD0;
    float3 Direction : NORMAL;
};

Link Place(float4 position : POSITION, float2 place : TEXCOORD0, float4 color : COLOR0, float4 bones : BLENDINDICES)
{
    Link link;
    link.Position = mul(float4(mul(position, Bones[bones.z]), 1), Transform);
    link.Color = 1.5 * color;
    link.Place = place;
    link.Direction = mul(position, Shear);
    return link;
}

float4 Shade(Link link, float4 neverWritten : TEXCOORD5) : SV_TARGET
{
    clip(length(link.Place - 0.5) - 0.15);
    float4 sum = 0;
    [loop] for (int i = 0; i < Rounds; i++)
        sum += tex2Dlod(BaseSampler, float4(link.Place + Taps[i], 0, 0)) / Rounds;
    sum *= Detail.Sample(Smooth, link.Place.yx);
    [branch] if (Inverts)
        sum.rgb = pow(1 - sum.rgb, 1.5);
    sum.r += 8 * ddy(link.Place.y) + 4 * ddx(link.Place.x);
    sum.gb = link.Direction.xy > 0 ? sum.gb : 0.5 + 0.3 * normalize(link.Direction).xy;
    return sum * Tint * link.Color * neverWritten.w;
}

float4 Sprite(float2 place : TEXCOORD0) : COLOR
{
    return tex2D(BaseSampler, place).bgra * Tint;
}

technique Mesh { pass { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_3_0 Shade(); } }
technique Sprites { pass { PixelShader = compile ps_2_0 Sprite(); } }
