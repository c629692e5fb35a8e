// Writes what the view decided into the URL, so that the other pages see it.
import { change } from "../url.mjs";

export default function start({ changes }) {
  change(changes, { replace: true, quiet: true });
}
