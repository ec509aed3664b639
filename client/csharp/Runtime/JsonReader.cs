using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Deadeye
{
    // Reads JSON straight into messages.
    internal sealed class JsonReader
    {
        private const int DeepestSkip = 64;
        private static readonly CultureInfo Plain = CultureInfo.InvariantCulture;

        private readonly string text;
        private readonly bool skipUnknown;  // A later server may say more.
        private int at;
        private string fieldName = "";

        private JsonReader(string text, bool skipUnknown)
        {
            this.text = text.TrimStart('\uFEFF');
            this.skipUnknown = skipUnknown;
        }

        internal static T Read<T>(string text, T message, bool skipUnknown) where T : ApiMessage
        {
            var reader = new JsonReader(text, skipUnknown);
            reader.Message(message);
            reader.Peek();
            if (reader.at < reader.text.Length) throw reader.Refuse("must be the end");
            return message;
        }

        internal T Message<T>(T message) where T : ApiMessage
        {
            Members(name =>
            {
                if (message.Read(name, this)) return;
                if (!skipUnknown) throw Refuse("is an unknown field of " + typeof(T).Name);
                Skip(0);
            });
            return message;
        }

        internal List<T> List<T>(Func<JsonReader, T> read)
        {
            var list = new List<T>();
            Items('[', ']', () => list.Add(read(this)));
            return list;
        }

        internal Dictionary<string, T> Map<T>(Func<JsonReader, T> read)
        {
            var map = new Dictionary<string, T>();
            Members(name => map[name] = read(this));
            return map;
        }

        internal double Double() =>
            double.TryParse(Word(), NumberStyles.Float, Plain, out double value) ? value : throw Refuse("must be a number");

        internal int Int32() =>
            int.TryParse(Word(), NumberStyles.Float, Plain, out int value) ? value : throw Refuse("must be a whole number");

        internal long Int64() =>
            long.TryParse(Word(), NumberStyles.Float, Plain, out long value) ? value : throw Refuse("must be a whole number");

        internal ulong Uint64() =>
            ulong.TryParse(Word(), NumberStyles.Float, Plain, out ulong value) ? value : throw Refuse("must be a whole number, 0 or more");

        internal bool Bool() => bool.TryParse(Word(), out bool value) ? value : throw Refuse("must be true or false");

        internal T Enum<T>()
        {
            string name = Word();
            int number = Array.IndexOf(V1.EnumNames.ByNumber[typeof(T)], name);
            if (byte.TryParse(name, NumberStyles.None, Plain, out byte given)) number = given;
            if (number < 0 && !skipUnknown) throw Refuse("must be a value of " + typeof(T).Name);
            return (T)System.Enum.ToObject(typeof(T), Math.Max(number, 0));
        }

        internal string String()
        {
            Expect('"');
            var value = new StringBuilder();
            for (char c; (c = Next()) != '"';) value.Append(c == '\\' ? Escaped() : c);
            return value.ToString();
        }

        private char Escaped()
        {
            char c = Next();
            int index = "\"\\/bfnrt".IndexOf(c);
            if (index >= 0) return "\"\\/\b\f\n\r\t"[index];
            if (c != 'u') throw Refuse("has a bad escape");
            return (char)ushort.Parse(new string(new[] { Next(), Next(), Next(), Next() }), NumberStyles.HexNumber, Plain);
        }

        // A number or a name, in quotes or not.
        private string Word()
        {
            if (Peek() == '"') return String();
            int start = at;
            while (at < text.Length && (char.IsLetterOrDigit(text[at]) || "+-.".IndexOf(text[at]) >= 0)) ++at;
            return at > start ? text.Substring(start, at - start) : throw Refuse("must be a single value");
        }

        private void Skip(int depth)
        {
            if (depth > DeepestSkip) throw Refuse("is nested too deep");
            if (Peek() == '{') Members(name => Skip(depth + 1));
            else if (Peek() == '[') Items('[', ']', () => Skip(depth + 1));
            else Word();
        }

        private void Members(Action<string> read) => Items('{', '}', () =>
        {
            fieldName = String();
            Expect(':');
            if (Peek() == 'n' && string.CompareOrdinal(text, at, "null", 0, 4) == 0) at += 4;
            else read(fieldName);
        });

        private void Items(char open, char close, Action read)
        {
            Expect(open);
            for (bool first = true; Peek() != close; first = false)
            {
                if (!first) Expect(',');
                read();
            }
            ++at;
        }

        private void Expect(char wanted)
        {
            if (Peek() != wanted) throw Refuse("needs " + wanted);
            ++at;
        }

        private char Peek()
        {
            while (at < text.Length && char.IsWhiteSpace(text[at])) ++at;
            return at < text.Length ? text[at] : '\0';
        }

        private char Next() => at < text.Length ? text[at++] : throw Refuse("is cut short");

        private FormatException Refuse(string problem) =>
            new FormatException((fieldName.Length > 0 ? fieldName : "JSON") + ": " + problem + ", at character " + at.ToString(Plain));
    }
}
