/** What stands in place of a secret. */
export const BLANK = "[secret]";

const NAME = "passw(?:or)?d|passphrase|secret|token|authorization|cookie|(?:api|access|private|secret)[-_]?key";
const SECRET_NAME = new RegExp(`(?:${NAME})$`, "i");

/** Each captures what leads up to the credential. */
const PLACES = [
  /(:\/\/[^\s:/@]*:)[^\s/]+(?=@)/g,
  new RegExp(`([?&;](?:[\\w.-]{0,40}(?:${NAME}|signature)|key|sig)=)[^\\s&;#"']+`, "gi"),
  /(\bBearer )[\w.~+/=-]{16,}/g,
];

/** Whether a field of this name is taken to hold a credential. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** The text without the credentials that show by their place: in a URL, or as a bearer token. */
export function withoutCredentials(text: string): string {
  return PLACES.reduce((rest, place) => rest.replace(place, `$1${BLANK}`), text);
}
