namespace Deadeye
{
    /// <summary>A message of the API. A field that is null is unset.</summary>
    public abstract class ApiMessage
    {
        internal ApiMessage() { }

        /// <summary>As the server takes and gives it.</summary>
        public string ToJson() => JsonWriter.Write(this);

        public override string ToString() => ToJson();

        /// <summary>Sets the fields that the JSON has, by the protos' names.</summary>
        /// <exception cref="System.FormatException">It is not this message's JSON.</exception>
        public void ReadJson(string json) => JsonReader.Read(json, this, skipUnknown: false);

        internal abstract void Write(JsonWriter json);

        // False if there is no such field.
        internal abstract bool Read(string name, JsonReader json);
    }
}
