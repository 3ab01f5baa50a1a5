// Files' paths, and the page's address, which names the open file so that reloading, going back and links all work.

export const SETTINGS = "promptc.yaml";

/** @param {string} path */
export const folderOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
/** @param {string} path */
export const stem = (path) => baseName(path).replace(/\.[^.]+$/, "");
/**
 * What a file that has no title is called.
 * @param {string} path
 */
export const untitled = (path) => (path === SETTINGS ? "Settings" : baseName(path));
/** @param {string} path */
export const isTable = (path) => /\.(csv|tsv|xlsx)$/i.test(path);

/** @param {string} path */
export const linkTo = (path) => `#${new URLSearchParams({ file: path })}`;
export const linkedPath = () => new URLSearchParams(location.hash.slice(1)).get("file");
