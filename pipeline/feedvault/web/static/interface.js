// Small comforts. Every page but the trainer works without them.

addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (box && event.key === "/" && !event.target.closest("input, select, textarea")) {
    event.preventDefault();
    box.select();
  }
});

// Keep empty fields and defaults out of the address, which people share.
document.querySelector("form[role=search]")?.addEventListener("formdata", ({ formData }) => {
  const entries = [...formData];
  for (const [name] of entries) formData.delete(name);
  for (const [name, value] of entries) {
    if (value && `${name}=${value}` !== "mode=all") formData.append(name, value);
  }
});

if (matchMedia("(max-width: 56rem)").matches) {
  document.querySelector("details[data-fold-when-narrow]")?.removeAttribute("open");
}

// A link to a place in an archived article names it in this page's address.
const viewer = document.querySelector(".viewer");
if (viewer && location.hash && !document.querySelector(":target")) {
  // A new frame adds no step to the history, and does not race the old one's loading.
  viewer.replaceWith(Object.assign(viewer.cloneNode(), { src: viewer.src + location.hash }));
}

const back = document.getElementById("back");
if (back) Object.assign(back, { hidden: false, onclick: () => history.back() });

// A part that is marked as live is fetched again until it no longer is.
let lastSeen;
async function refresh() {
  try {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    const fresh = page.getElementById("live");
    if (fresh && fresh.outerHTML !== lastSeen) {
      lastSeen = fresh.outerHTML;
      const focused = document.activeElement.closest("#live :is(a, button)")?.outerHTML;
      document.getElementById("live").replaceWith(fresh);
      const controls = [...fresh.querySelectorAll("a, button")];
      controls.find((control) => control.outerHTML === focused)?.focus({ preventScroll: true });
    }
    if (!page.getElementById("working")) document.getElementById("working")?.remove();
  } catch {
    // The server may be back by the next try.
  }
  refreshSoon();
}
const refreshSoon = () => document.querySelector("[data-live]") && setTimeout(refresh, 2000);
refreshSoon();

// Airflow's frame may open no tab by itself, and cannot show the live web. See sandbox/relay.js.
if ("framed" in document.body.dataset) {
  const openTab = (url) => top.open(url, "_blank", "noreferrer");
  document.getElementById("unframe").hidden = top === self;
  document.getElementById("reframe").hidden = top !== self;

  // Airflow has a switch of its own, which it shows as a class and keeps in local storage.
  const followScheme = () => {
    const isChosen = (scheme) =>
      top === self ? localStorage.getItem("theme") === scheme : top.document.documentElement.classList.contains(scheme);
    document.documentElement.style.colorScheme = ["dark", "light"].find(isChosen) ?? "";
  };
  followScheme();
  if (top !== self) new MutationObserver(followScheme).observe(top.document.documentElement, { attributeFilter: ["class"] });

  addEventListener("message", ({ source, data }) => {
    if (!data?.follow || source !== document.querySelector(".viewer")?.contentWindow) return;
    const url = new URL(data.follow);
    if (url.origin === location.origin) location.assign(url);
    else if (/^(https?|mailto):$/.test(url.protocol)) openTab(url);
  });
  addEventListener("click", (event) => {
    // What is not one of our pages has no link back, and the frame may download nothing.
    const link = event.target.closest("a[href]");
    const isBare = /\/api\/objects\/|\/download$|\.(atom|csv)$/.test(link?.pathname);
    if (link?.matches("[rel~=external]") || (top !== self && (isBare || link?.matches("[data-leaves-frame]")))) {
      event.preventDefault();
      openTab(link.href);
    }
  });
}
