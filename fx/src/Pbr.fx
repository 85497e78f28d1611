// PbrEffect and SkinnedPbrEffect: glTF 2.0's metallic-roughness model, as its appendix B gives it,
// with KHR_materials_ior, _specular and _unlit, KHR_texture_transform and KHR_lights_punctual.
//
// Factors and lights are linear. Colour maps, vertex colours and the result are sRGB, and the
// result is multiplied by its alpha.

#define IDENTITY float4x4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
#define PI 3.14159265

float4x4 World : WORLD = IDENTITY;
float4x4 View : VIEW = IDENTITY;
float4x4 Projection : PROJECTION = IDENTITY;
float4x3 Bones[72];

// The material, under the names that it has in a model's tags.
float4 BaseColor = 1;
float Metallic = 1;
float Roughness = 1;
float3 Emissive = 0;
float NormalScale = 1;
float OcclusionStrength = 1;
float Ior = 1.5;
float Specular = 1;
float3 SpecularColor = 1;
float AlphaCutoff = 0.5;
bool Blended = false;
bool DoubleSided = false;
bool Unlit = false;
bool PremultipliedBaseColorMap = false;
bool PremultipliedVertexColors = false;
// Fades the whole, whatever its alpha mode.
float Opacity = 1;
// Whether the triangles' fronts run counter-clockwise on the screen.
bool Mirrored = false;
// Whether the vertices have no normals, so that each triangle is lit as a plane.
bool FlatShaded = false;

// A map is absent while its set of texture coordinates is negative.
#define MAP(name, slot) texture name; float name##UvSet = -1; float4x4 name##Transform = IDENTITY; \
    sampler name##Sampler : register(slot) = sampler_state { Texture = <name>; };
MAP(BaseColorMap, s0)
MAP(MetallicRoughnessMap, s1)
MAP(NormalMap, s2)
MAP(OcclusionMap, s3)
MAP(EmissiveMap, s4)
MAP(SpecularMap, s5)
MAP(SpecularColorMap, s6)

#define NO_LIGHTS 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
float LightCount = 2;
// The unit vector towards a directional light and 0, or the place of another and 1.
float4 LightPlaces[8] = { 0.224, 0.6, 0.768, 0, -0.8, 0.36, -0.48, 0, NO_LIGHTS };
// The colour times the intensity, and one over the square of the range.
float4 LightColors[8] = { 2.2, 2.09, 1.87, 0, 0.48, 0.54, 0.6, 0, NO_LIGHTS };
// Its dot product with the unit vector towards the light and 1 rises from 0 to 1 across the edge
// of a spot. A point light has (0, 0, 0, 1).
float4 LightCones[8];
// What shines from all of the half of space above, and below.
float3 SkyColor = { 0.42, 0.46, 0.52 };
float3 GroundColor = { 0.16, 0.14, 0.12 };
float Exposure = 1;
bool ToneMapped = false;

// As in XNA's stock effects. The colour is sRGB.
bool FogEnabled = false;
float3 FogColor = 0;
float FogStart = 0;
float FogEnd = 1;

// Which shaders of the arrays at the end to draw with.
int PbrVertexShader = 10;
int PbrPixelShader = 0;

// A shader needs only the members that its variant reads.
struct Vertex
{
    float4 position : POSITION0;
    float3 normal : NORMAL0;
    float3 tangent : TANGENT0;
    float3 binormal : BINORMAL0;
    float4 color : COLOR0;
    float2 uv0 : TEXCOORD0;
    float2 uv1 : TEXCOORD1;
    float2 uv2 : TEXCOORD2;
    float2 uv3 : TEXCOORD3;
    int4 bones : BLENDINDICES0;
    float4 weights : BLENDWEIGHT0;
};

struct Varyings
{
    float4 color : TEXCOORD0;
    float3 place : TEXCOORD1;
    float3 normal : TEXCOORD2;
    float3 tangent : TEXCOORD3;
    float3 binormal : TEXCOORD4;
    float4 uv01 : TEXCOORD5;
    float4 uv23 : TEXCOORD6;
};

float3 ToLinear(float3 color)
{
    return color <= 0.04045 ? color / 12.92 : pow((color + 0.055) / 1.055, 2.4);
}

float3 ToSrgb(float3 color)
{
    return color <= 0.0031308 ? color * 12.92 : 1.055 * pow(color, 1 / 2.4) - 0.055;
}

float4 Straight(float4 color, bool premultiplied)
{
    return float4(saturate(color.rgb / max(color.a, premultiplied ? 1e-4 : 1)), color.a);
}

float3 Unit(float3 direction)
{
    return direction * rsqrt(dot(direction, direction) + 1e-30);
}

// The inverse's transpose, times the determinant.
float3x3 Cofactors(float3x3 m)
{
    return float3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

#define NO_NORMALS 0
#define NORMALS 1
#define TANGENTS 2

Varyings Place(Vertex vertex, out float4 position : POSITION0,
    uniform bool skinned, uniform int frame, uniform bool colored, uniform int uvSets)
{
    if (skinned)
    {
        float4x3 skin = 0;
        for (int i = 0; i < 4; i++) skin += Bones[vertex.bones[i]] * vertex.weights[i];
        vertex.position.xyz = mul(vertex.position, skin);
        vertex.normal = mul(vertex.normal, (float3x3)skin);
        vertex.tangent = mul(vertex.tangent, (float3x3)skin);
        vertex.binormal = mul(vertex.binormal, (float3x3)skin);
    }
    Varyings result = (Varyings)0;
    float4 place = mul(vertex.position, World);
    position = mul(mul(place, View), Projection);
    result.place = place.xyz;
    float3x3 turn = (float3x3)World, cofactors = Cofactors(turn);
    if (frame >= NORMALS)
    {
        result.normal = Unit(mul(vertex.normal, cofactors)) * (dot(turn[0], cofactors[0]) < 0 ? -1 : 1);
    }
    if (frame == TANGENTS)
    {
        result.tangent = Unit(mul(vertex.tangent, turn));
        result.binormal = Unit(mul(vertex.binormal, turn));
    }
    result.color = BaseColor;
    if (colored)
    {
        float4 color = Straight(vertex.color, PremultipliedVertexColors);
        result.color *= float4(ToLinear(color.rgb), color.a);
    }
    if (uvSets > 0) result.uv01.xy = vertex.uv0;
    if (uvSets > 1) result.uv01.zw = vertex.uv1;
    if (uvSets > 2) result.uv23.xy = vertex.uv2;
    if (uvSets > 3) result.uv23.zw = vertex.uv3;
    return result;
}

float4 Read(sampler map, float uvSet, float4x4 transform, Varyings input)
{
    float4 chosen = uvSet == float4(0, 1, 2, 3);
    float2 uv = mul(chosen, float4x2(input.uv01, input.uv23));
    return tex2D(map, mul(float4(uv, 0, 1), transform).xy);
}

#define WITH(name) [branch] if (name##UvSet >= 0)
#define READ(name) Read(name##Sampler, name##UvSet, name##Transform, input)

// One point of a surface. Its metal and its dielectric are mixed before they are lit, which gives
// the same sum.
struct Surface
{
    float3 place, normal, toEye;
    float roughness;
    // What it reflects head on, and at a grazing angle.
    float3 headOn;
    float grazing;
    // What it scatters of the light that its dielectric does not reflect, and those two for that.
    float3 diffuse;
    float2 coat;
};

float Fifth(float x)
{
    float square = x * x;
    return square * square * x;
}

float3 Reflected(Surface it, float4 place, float4 color, float4 cone)
{
    float3 toLight = place.xyz;
    float strength = 1;
    [branch] if (place.w > 0)
    {
        toLight -= it.place;
        float square = dot(toLight, toLight), nearness = rsqrt(square + 1e-12);
        toLight *= nearness;
        float spent = square * color.w, spot = saturate(dot(float4(toLight, 1), cone)) * nearness;
        strength = saturate(1 - spent * spent) * spot * spot;
    }
    float alpha = max(it.roughness * it.roughness, 0.002), alpha2 = alpha * alpha;
    float3 halfway = Unit(toLight + it.toEye);
    float nl = saturate(dot(it.normal, toLight)), nv = abs(dot(it.normal, it.toEye));
    float nh = saturate(dot(it.normal, halfway));
    float fresnel = Fifth(1 - saturate(dot(it.toEye, halfway)));
    float spread = (1 - nh * nh) + nh * nh * alpha2;
    float masking = (nl + sqrt(lerp(nl * nl, 1, alpha2))) * (nv + sqrt(lerp(nv * nv, 1, alpha2)));
    float3 brdf = lerp(it.headOn, it.grazing, fresnel) * (alpha2 / (spread * spread * masking))
        + it.diffuse * (1 - lerp(it.coat.x, it.coat.y, fresnel));
    return brdf * (color.rgb / PI) * (nl * strength);
}

// The diffuse term is exact. The reflection is an estimate: roughness blurs its horizon, and takes
// the edge off Fresnel's term.
float3 Ambient(Surface it)
{
    float nv = dot(it.normal, it.toEye);
    float fresnel = Fifth(1 - saturate(abs(nv))) * (1 - it.roughness);
    float height = (2 * nv * it.normal.y - it.toEye.y) / lerp(0.2, 1, it.roughness);
    float3 mirrored = lerp(GroundColor, SkyColor, saturate(0.5 + 0.5 * height));
    return mirrored * lerp(it.headOn, it.grazing, fresnel)
        + lerp(GroundColor, SkyColor, 0.5 + 0.5 * it.normal.y) * it.diffuse
            * (1 - lerp(it.coat.x, it.coat.y, fresnel));
}

// The camera's place and 1, or the direction towards a parallel one and 0.
float4 Eye()
{
    float3x3 cofactors = Cofactors((float3x3)View);
    float4 inView = Projection._34 == 0 ? float4(0, 0, 1, 0) : float4(-View[3].xyz, 1);
    return float4(mul(cofactors, inView.xyz) / dot(View[0].xyz, cofactors[0]), inView.w);
}

// Khronos's PBR Neutral, which leaves base colours as they are up to its knee.
float3 ToneMap(float3 color)
{
    const float knee = 0.76, room = 1 - knee;
    float darkest = min(min(color.r, color.g), min(color.b, 0.08));
    color -= darkest - darkest * darkest / 0.16;
    float peak = max(max(color.r, color.g), max(color.b, knee));
    float lowered = 1 - room * room / (peak + room - knee);
    return lerp(lowered, color * (lowered / peak), 1 / (0.15 * (peak - lowered) + 1));
}

#define NO_MAPS 0
// Only the base colour's, on the first coordinates as they are.
#define BASE_MAP 1
#define ANYTHING 2

// Each light's branch holds the next, so one test skips all that are absent.
#define LIGHT(i) [branch] if (LightCount > i) { \
    color += Reflected(it, LightPlaces[i], LightColors[i], LightCones[i]);

float4 Shade(Varyings input, float face : VFACE, uniform int maps, uniform bool masked) : COLOR0
{
    Surface it;
    float4 eye = Eye(), base = input.color;
    it.place = input.place;
    it.toEye = Unit(eye.xyz - input.place * eye.w);
    it.normal = Unit(input.normal);
    it.roughness = Roughness;
    float metallic = Metallic, occlusion = 1, specular = Specular;
    float3 emissive = Emissive, tint = SpecularColor;
    float side = face * (Mirrored ? -1 : 1) * DoubleSided < 0 ? -1 : 1;
    if (maps == BASE_MAP)
    {
        float4 texel = Straight(tex2D(BaseColorMapSampler, input.uv01.xy), PremultipliedBaseColorMap);
        base *= float4(ToLinear(texel.rgb), texel.a);
    }
    if (maps == ANYTHING)
    {
        WITH(BaseColorMap)
        {
            float4 texel = Straight(READ(BaseColorMap), PremultipliedBaseColorMap);
            base *= float4(ToLinear(texel.rgb), texel.a);
        }
        WITH(MetallicRoughnessMap)
        {
            float4 texel = READ(MetallicRoughnessMap);
            it.roughness *= texel.g;
            metallic *= texel.b;
        }
        WITH(NormalMap)
        {
            float3 bent = (2 * READ(NormalMap).xyz - 1) * float3(NormalScale, NormalScale, 1);
            it.normal = Unit(mul(bent, float3x3(input.tangent, input.binormal, input.normal)));
        }
        WITH(OcclusionMap) occlusion = lerp(1, READ(OcclusionMap).r, OcclusionStrength);
        WITH(EmissiveMap) emissive *= ToLinear(READ(EmissiveMap).rgb);
        WITH(SpecularMap) specular *= READ(SpecularMap).a;
        WITH(SpecularColorMap) tint *= ToLinear(READ(SpecularColorMap).rgb);
        [branch] if (FlatShaded)
        {
            it.normal = Unit(cross(Unit(ddx(input.place)), Unit(ddy(input.place))));
            side = dot(it.normal, it.toEye) < 0 ? -1 : 1;
        }
    }
    if (masked) clip(base.a - AlphaCutoff);

    float3 color = base.rgb + emissive;
    [branch] if (!Unlit)
    {
        float ratio = (Ior - 1) / (Ior + 1);
        float3 coat = min(ratio * ratio * tint, 1) * specular;
        it.normal *= side;
        it.headOn = lerp(coat, base.rgb, metallic);
        it.grazing = lerp(specular, 1, metallic);
        it.diffuse = base.rgb * (1 - metallic);
        it.coat = float2(max(coat.r, max(coat.g, coat.b)), specular);
        color = emissive + Ambient(it) * occlusion;
        LIGHT(0) LIGHT(1) LIGHT(2) LIGHT(3) LIGHT(4) LIGHT(5) LIGHT(6) LIGHT(7) }}}}}}}}
        color *= Exposure;
        [branch] if (ToneMapped) color = ToneMap(color);
    }
    color = ToSrgb(saturate(color));
    [branch] if (FogEnabled)
    {
        float depth = -mul(float4(input.place, 1), View).z;
        float fog = FogStart == FogEnd ? 1 : (depth - FogStart) / (FogEnd - FogStart);
        color = lerp(color, FogColor, saturate(fog));
    }
    float alpha = (Blended ? base.a : 1) * Opacity;
    return float4(color * alpha, alpha);
}

#define BY_UV_SETS(skinned, frame, colored) \
    compile vs_3_0 Place(skinned, frame, colored, 0), compile vs_3_0 Place(skinned, frame, colored, 1), \
    compile vs_3_0 Place(skinned, frame, colored, 2), compile vs_3_0 Place(skinned, frame, colored, 3), \
    compile vs_3_0 Place(skinned, frame, colored, 4)
#define BY_COLOR(skinned, frame) BY_UV_SETS(skinned, frame, false), BY_UV_SETS(skinned, frame, true)
#define BY_FRAME(skinned) BY_COLOR(skinned, NO_NORMALS), BY_COLOR(skinned, NORMALS), BY_COLOR(skinned, TANGENTS)
#define BY_MASK(maps) compile ps_3_0 Shade(maps, false), compile ps_3_0 Shade(maps, true)

VertexShader VertexShaders[60] = { BY_FRAME(false), BY_FRAME(true) };
PixelShader PixelShaders[6] = { BY_MASK(NO_MAPS), BY_MASK(BASE_MAP), BY_MASK(ANYTHING) };

// FNA chooses from an array of shaders only through a table.
#define TEN(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9
int Numbers[60] = { TEN(0), TEN(10), TEN(20), TEN(30), TEN(40), TEN(50) };

// FNA crashes on cloning an effect whose pass has no name.
technique Pbr
{
    pass Only
    {
        VertexShader = (VertexShaders[Numbers[PbrVertexShader]]);
        PixelShader = (PixelShaders[Numbers[PbrPixelShader]]);
    }
}
