// Plays a song in FNA until it ends: Song.exe FOLDER NAME. It prints the milliseconds that took.
using System;
using System.Diagnostics;
using System.Threading;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Media;

static class PlaySong
{
    static void Main(string[] arguments)
    {
        var game = new Game();
        game.Content.RootDirectory = arguments[0];
        var song = game.Content.Load<Song>(arguments[1]);
        var clock = Stopwatch.StartNew();
        MediaPlayer.Play(song);
        while (MediaPlayer.State == MediaState.Playing)
        {
            if (clock.Elapsed.TotalMinutes > 1) throw new TimeoutException("it does not end");
            Thread.Sleep(10);
            FrameworkDispatcher.Update();
        }
        Console.WriteLine(clock.ElapsedMilliseconds);
    }
}
