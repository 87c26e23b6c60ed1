// Runs in an archived page's sandbox when the interface is itself framed, as in Airflow.
// There a link may not navigate the window, and the sandbox has no cookie to load it with,
// so the interface is asked to follow it.
addEventListener("click", (event) => {
  const link = event.target.closest("a[target][href]");
  if (link) {
    event.preventDefault();
    parent.postMessage({ follow: link.href }, "*");
  }
});
