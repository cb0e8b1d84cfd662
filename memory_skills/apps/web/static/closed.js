// A typed address or a bookmark lacks this run's path. A browser that has been let in knows it, for this port alone.

const root = localStorage.getItem("root");
if (root && !location.pathname.startsWith(`${root}/`)) {
  location.replace(root + (location.pathname.replace(/^\/~[\w-]+/, "") || "/") + location.search);
}
