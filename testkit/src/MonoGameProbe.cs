// Follows a script in a real MonoGame: MonoGameProbe FOLDER, where FOLDER holds the content and the
// file `script`. It answers each `load` and `draw` with a line: `ok` and a result, or `error` and why.
//
// The script has a command a line, with tabs between its words:
//   load ASSET                     loads any asset and uses it; gives its type
//   picture NUMBERS                adds a picture of 16x16 RGBA bytes
//   effect FILE                    starts on an .xnb or a bare effect
//   set NAME NUMBERS               sets a parameter, row by row
//   texture NAME PICTURE           sets a texture parameter
//   draw TECHNIQUE PASS SURFACE INPUTS NUMBERS
//     draws to a `target` or the `back` buffer, and gives 64x64 RGBA bytes in hexadecimal. INPUTS are
//     pairs of a usage and an index, each with four NUMBERS a vertex. Without any it draws a sprite.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Audio;
using Microsoft.Xna.Framework.Graphics;
using Microsoft.Xna.Framework.Media;

class Probe : Game
{
    const int Side = 64;
    readonly List<byte[]> pictures = new List<byte[]>();
    SpriteBatch sprites;
    RenderTarget2D target;
    Effect effect;
    Exception failure;

    static void Main(string[] arguments)
    {
        using var game = new Probe();
        game.Content.RootDirectory = Path.GetFullPath(arguments[0]);
        new GraphicsDeviceManager(game)
        {
            GraphicsProfile = GraphicsProfile.HiDef,
            PreferredBackBufferWidth = Side,
            PreferredBackBufferHeight = Side,
        };
        game.RunOneFrame();
    }

    protected override void LoadContent()
    {
        sprites = new SpriteBatch(GraphicsDevice);
        target = new RenderTarget2D(GraphicsDevice, Side, Side, false, SurfaceFormat.Color, DepthFormat.Depth24Stencil8);
        foreach (var words in File.ReadLines(Path.Combine(Content.RootDirectory, "script")).Select(it => it.Split('\t')))
        {
            var answers = words[0] is "load" or "draw";
            try
            {
                var result = Follow(words);
                if (answers) Console.WriteLine("ok\t" + result);
            }
            catch (Exception error)
            {
                if (answers) Console.WriteLine("error\t" + error.ToString().ReplaceLineEndings(" "));
                else failure ??= new Exception(string.Join(" ", words.Take(2)), error);
            }
        }
    }

    static float[] Numbers(string text) =>
        text.Split(' ', StringSplitOptions.RemoveEmptyEntries).Select(it => float.Parse(it, CultureInfo.InvariantCulture)).ToArray();

    string Follow(string[] words)
    {
        switch (words[0])
        {
            case "load":
                return Use(Content.Load<object>(words[1]));
            case "picture":
                pictures.Add(Numbers(words[1]).Select(it => (byte)it).ToArray());
                break;
            case "effect":
                failure = null;
                effect = words[1].EndsWith(".xnb")
                    ? Content.Load<Effect>(words[1][..^4])
                    : new Effect(GraphicsDevice, File.ReadAllBytes(Path.Combine(Content.RootDirectory, words[1])));
                break;
            case "set":
                Set(effect.Parameters[words[1]], new Queue<float>(Numbers(words[2])));
                break;
            case "texture":
                var parameter = effect.Parameters[words[1]];
                parameter.SetValue(NewTexture(parameter.ParameterType, pictures[int.Parse(words[2])]));
                break;
            case "draw":
                if (failure != null) throw failure;
                return Draw(int.Parse(words[1]), int.Parse(words[2]), words[3] == "target", Numbers(words[4]), Numbers(words[5]));
        }
        return null;
    }

    string Use(object asset)
    {
        if (asset is Texture2D or SpriteFont)
        {
            sprites.Begin();
            if (asset is SpriteFont font) sprites.DrawString(font, font.Characters.Last().ToString(), Vector2.Zero, Color.White);
            else sprites.Draw((Texture2D)asset, Vector2.Zero, Color.White);
            sprites.End();
        }
        if (asset is Model model && model.Meshes.SelectMany(it => it.Effects).All(it => it is IEffectMatrices))
            model.Draw(Matrix.Identity, Matrix.Identity, Matrix.Identity);
        if (asset is SoundEffect sound && !sound.Play()) throw new Exception("the sound does not play");
        if (asset is Song song)
        {
            MediaPlayer.Play(song);
            MediaPlayer.Stop();
        }
        return asset.GetType().Name;
    }

    // MonoGame keeps sampler states in the textures, so no two slots may share one.
    Texture NewTexture(EffectParameterType type, byte[] picture)
    {
        // llvmpipe filters bytes with only eight bits.
        var texels = picture.Chunk(4).Select(it => new Color(it[0], it[1], it[2], it[3]).ToVector4()).ToArray();
        if (type == EffectParameterType.TextureCube)
        {
            var cube = new TextureCube(GraphicsDevice, 16, false, SurfaceFormat.Vector4);
            for (var face = 0; face < 6; face++) cube.SetData((CubeMapFace)face, texels);
            return cube;
        }
        if (type == EffectParameterType.Texture3D)
        {
            var volume = new Texture3D(GraphicsDevice, 16, 4, 4, false, SurfaceFormat.Vector4);
            volume.SetData(texels);
            return volume;
        }
        var flat = new Texture2D(GraphicsDevice, 16, 16, false, SurfaceFormat.Vector4);
        flat.SetData(texels);
        return flat;
    }

    static void Set(EffectParameter it, Queue<float> numbers)
    {
        if (it.Elements.Count > 0)
        {
            foreach (var element in it.Elements) Set(element, numbers);
            // Only this tells MonoGame that the array has changed.
            it.SetValue(new float[0]);
            return;
        }
        var n = Enumerable.Range(0, it.RowCount * it.ColumnCount).Select(_ => numbers.Dequeue()).ToArray();
        if (it.ParameterClass == EffectParameterClass.Matrix)
        {
            var matrix = new Matrix();
            for (var at = 0; at < n.Length; at++) matrix[at / it.ColumnCount, at % it.ColumnCount] = n[at];
            it.SetValue(matrix);
        }
        else if (it.ParameterType == EffectParameterType.Bool) it.SetValue(n[0] != 0);
        else if (it.ParameterType == EffectParameterType.Int32) it.SetValue((int)n[0]);
        else if (n.Length == 1) it.SetValue(n[0]);
        else if (n.Length == 2) it.SetValue(new Vector2(n[0], n[1]));
        else if (n.Length == 3) it.SetValue(new Vector3(n[0], n[1], n[2]));
        else it.SetValue(new Vector4(n[0], n[1], n[2], n[3]));
    }

    string Draw(int technique, int pass, bool toTarget, float[] inputs, float[] vertices)
    {
        var device = GraphicsDevice;
        // Sprites lie as in XNA without this, and exactly so.
        typeof(GraphicsDevice).GetProperty("UseHalfPixelOffset").SetValue(device, inputs.Length > 0);
        device.SetRenderTarget(toTarget ? target : null);
        device.BlendState = BlendState.Opaque;
        device.DepthStencilState = DepthStencilState.Default;
        device.RasterizerState = RasterizerState.CullCounterClockwise;
        for (var slot = 0; slot < 16; slot++) (device.Textures[slot], device.SamplerStates[slot]) = (null, SamplerState.LinearWrap);
        device.Clear(Color.CornflowerBlue);
        effect.CurrentTechnique = effect.Techniques[technique];
        if (inputs.Length == 0)
        {
            sprites.Begin(SpriteSortMode.Deferred, BlendState.Opaque, SamplerState.LinearWrap, effect: effect);
            sprites.Draw((Texture2D)NewTexture(EffectParameterType.Texture2D, pictures[0]), new Rectangle(4, 8, 56, 48), new Color(255, 224, 192));
            sprites.End();
        }
        else
        {
            var elements = Enumerable.Range(0, inputs.Length / 2).Select(at =>
                new VertexElement(16 * at, VertexElementFormat.Vector4, (VertexElementUsage)inputs[2 * at], (int)inputs[2 * at + 1]));
            using var buffer = new VertexBuffer(device, new VertexDeclaration(elements.ToArray()), vertices.Length / (2 * inputs.Length), BufferUsage.None);
            buffer.SetData(0, vertices, 0, vertices.Length, 4);
            device.SetVertexBuffer(buffer);
            effect.CurrentTechnique.Passes[pass].Apply();
            device.DrawPrimitives(PrimitiveType.TriangleList, 0, buffer.VertexCount / 3);
            device.SetVertexBuffer(null);
        }
        var pixels = new byte[4 * Side * Side];
        if (toTarget)
        {
            device.SetRenderTarget(null);
            target.GetData(pixels);
        }
        else device.GetBackBufferData(pixels);
        return Convert.ToHexString(pixels);
    }
}
