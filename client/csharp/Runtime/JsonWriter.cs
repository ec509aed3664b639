using System;
using System.Collections;
using System.Globalization;
using System.Text;

namespace Deadeye
{
    // netstandard2.0 has no JSON library that works without reflection.
    internal sealed class JsonWriter
    {
        private readonly StringBuilder text = new StringBuilder();

        internal static string Write(ApiMessage message)
        {
            var writer = new JsonWriter();
            writer.Value(message);
            return writer.text.ToString();
        }

        internal void Field(string name, object value)
        {
            if (value == null) return;
            Separate();
            Quote(name);
            text.Append(':');
            Value(value);
        }

        private void Separate()
        {
            char last = text[text.Length - 1];
            if (last != '{' && last != '[') text.Append(',');
        }

        private void Value(object value)
        {
            switch (value)
            {
                case double number:
                    // Mono's "R" does not always read back as the same number.
                    string digits = number.ToString("G17", CultureInfo.InvariantCulture);
                    if (double.IsNaN(number) || double.IsInfinity(number)) Quote(digits);
                    else text.Append(digits);
                    break;
                case int number:
                    text.Append(number.ToString(CultureInfo.InvariantCulture));
                    break;
                case bool flag:
                    text.Append(flag ? "true" : "false");
                    break;
                case Enum choice:
                    string[] names = V1.EnumNames.ByNumber[choice.GetType()];
                    int index = Convert.ToInt32(choice, CultureInfo.InvariantCulture);
                    Value(index < names.Length && names[index] != null ? names[index] : (object)index);
                    break;
                case IConvertible stringOrLong:
                    Quote(stringOrLong.ToString(CultureInfo.InvariantCulture));
                    break;
                case ApiMessage message:
                    text.Append('{');
                    message.Write(this);
                    text.Append('}');
                    break;
                case IDictionary map:
                    text.Append('{');
                    foreach (DictionaryEntry entry in map) Field((string)entry.Key, entry.Value);
                    text.Append('}');
                    break;
                case IList list:
                    text.Append('[');
                    foreach (object item in list)
                    {
                        Separate();
                        Value(item);
                    }
                    text.Append(']');
                    break;
                default:
                    text.Append("null");  // In a list. The server names the place.
                    break;
            }
        }

        private void Quote(string value)
        {
            text.Append('"');
            foreach (char c in value)
            {
                if (c >= ' ' && c != '"' && c != '\\') text.Append(c);
                else text.Append("\\u").Append(((int)c).ToString("x4", CultureInfo.InvariantCulture));
            }
            text.Append('"');
        }
    }
}
