// Who is using the console.

interface Me {
  owner: string;
  name: string | null;
  person: string;
  via: "key" | "session" | null;
  scopes: string[];
  groups: string[];
  expires: string | null;
}
