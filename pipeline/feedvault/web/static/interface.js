// Small comforts. Every page but the trainer works without them.

addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (box && event.key === "/" && !event.target.closest("input, select, textarea")) {
    event.preventDefault();
    box.select();
  }
});

// Keep empty fields out of the address, which people share.
document.querySelector("form[role=search]")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

if (matchMedia("(max-width: 56rem)").matches) {
  document.querySelector("details[data-fold-when-narrow]")?.removeAttribute("open");
}

// Inside Airflow's frame, the live web opens in a tab of its own. See also sandbox/relay.js.
if ("framed" in document.body.dataset) {
  const follow = (address) => {
    const url = new URL(address);
    if (url.origin === location.origin) location.assign(url);
    else if (/^(https?|mailto):$/.test(url.protocol)) top.open(url, "_blank", "noreferrer");
  };
  addEventListener("message", ({ source, data }) => {
    const viewer = document.querySelector(".viewer");
    if (viewer && source === viewer.contentWindow && data.follow) follow(data.follow);
  });
  addEventListener("click", (event) => {
    const link = event.target.closest("a[rel~=external]");
    if (link) {
      event.preventDefault();
      follow(link.href);
    }
  });
}
