// The frames of the rows `gpu-draws*` in FNA: FnaDraws.exe EFFECT DRAWS FRAMES CLOCK.
// It prints the nanoseconds a frame on that POSIX clock.
using System;
using System.IO;
using System.Runtime.InteropServices;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;

class Draws : Game
{
    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] time);

    static long Now(int clock)
    {
        var time = new long[2];
        clock_gettime(clock, time);
        return time[0] * 1000000000 + time[1];
    }

    static void Main(string[] arguments)
    {
        int draws = int.Parse(arguments[1]), frames = int.Parse(arguments[2]), clock = int.Parse(arguments[3]);
        using (var game = new Draws())
        {
            new GraphicsDeviceManager(game) { GraphicsProfile = GraphicsProfile.HiDef };
            game.RunOneFrame();
            var device = game.GraphicsDevice;
            var target = new RenderTarget2D(device, 256, 256, false, SurfaceFormat.Color, DepthFormat.Depth24);
            var effect = new Effect(device, File.ReadAllBytes(arguments[0]));
            EffectParameter world = effect.Parameters["World"], tint = effect.Parameters["Tint"];
            var buffer = new VertexBuffer(device, typeof(VertexPositionColor), 3, BufferUsage.WriteOnly);
            buffer.SetData(new[] {
                new VertexPositionColor(Vector3.Zero, Color.White),
                new VertexPositionColor(new Vector3(0, 0.02f, 0), Color.White),
                new VertexPositionColor(new Vector3(0.02f, 0, 0), Color.White),
            });
            var pixel = new Color[1];
            long start = 0;
            for (int frame = -3; frame < frames; frame++)
            {
                if (frame == 0) start = Now(clock);
                device.SetRenderTarget(target);
                device.Clear(Color.Black);
                device.SetVertexBuffer(buffer);
                for (int draw = 0; draw < draws; draw++)
                {
                    float x = draw % 100 / 50f - 1, y = draw / 100 / 50f - 1;
                    world.SetValue(Matrix.CreateTranslation(x, y, 0.5f));
                    tint.SetValue(new Vector4(x, y, 1, 1));
                    effect.CurrentTechnique.Passes[0].Apply();
                    device.DrawPrimitives(PrimitiveType.TriangleList, 0, 1);
                }
                device.SetRenderTarget(null);
                target.GetData(0, new Rectangle(128, 127, 1, 1), pixel, 0, 1);
            }
            if (pixel[0].B == 0) throw new Exception("nothing was drawn");
            Console.WriteLine((Now(clock) - start) / frames);
        }
    }
}
