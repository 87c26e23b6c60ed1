"""What archived markup may contain. Anything that is not named here is removed."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HTML_TAGS = _words("""
    a abbr acronym address article aside b bdi bdo big blockquote br button caption center cite
    code col colgroup data dd del details dfn dir div dl dt em fieldset figcaption figure font
    footer h1 h2 h3 h4 h5 h6 header hgroup hr i img input ins kbd label legend li main mark menu
    meter nav nobr ol optgroup option p picture pre progress q rp rt ruby s samp search section
    select small span strike strong sub summary sup table tbody td textarea tfoot th thead time tr
    tt u ul var wbr
""")
# Without its script a custom element is a plain box, and the site's selectors may name it.
CUSTOM_TAG = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)+")
HTML_ATTRIBUTES = _words("""
    align alt bgcolor border cellpadding cellspacing checked class clear color cols
    colspan datetime dir disabled face headers height hidden hspace id itemprop itemtype label lang
    link max min name nowrap open placeholder reversed role rows rowspan scope selected size span
    start style text title type valign value vlink vspace width
""")
ATTRIBUTE_PREFIXES = frozenset({"data-", "aria-"})

# No animation (it can rewrite an href), no foreignObject, no script.
SVG_TAGS = _words("""
    svg g defs symbol use path rect circle ellipse line polyline polygon text tspan textPath desc
    image linearGradient radialGradient stop clipPath mask pattern marker switch filter feBlend
    feColorMatrix feComposite feDropShadow feFlood feGaussianBlur feMerge feMergeNode feOffset
""")
SVG_ATTRIBUTES = _words("""
    class clip-rule clipPathUnits color cx cy d display dominant-baseline dx dy fill-opacity
    fill-rule filterUnits flood-color flood-opacity font-family font-size font-style font-weight fx
    fy gradientTransform gradientUnits height id in in2 k1 k2 k3 k4 letter-spacing markerHeight
    markerUnits markerWidth maskUnits mode offset opacity operator orient overflow
    patternContentUnits patternTransform patternUnits points preserveAspectRatio r refX refY result
    rx ry spreadMethod stdDeviation stop-color stop-opacity stroke-dasharray stroke-dashoffset
    stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity stroke-width text-anchor
    textLength transform type values version viewBox visibility width x x1 x2 y y1 y2
""")
# Their values are CSS, and may hold a url().
CSS_ATTRIBUTES = _words("""
    style fill stroke filter mask clip-path marker-start marker-mid marker-end
""")

MATH_TAGS = _words("""
    math semantics annotation menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom
    mprescripts mroot mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder
    munderover
""")
MATH_ATTRIBUTES = _words(
    "accent columnalign displaystyle encoding linethickness mathvariant stretchy"
)

# Removed with all that they hold. Any other unknown element leaves its content behind.
DROPPED_TAGS = _words("script style template title noembed noframes dialog datalist")
# Live content: the reader is told that something stood here.
EMBED_TAGS = _words("iframe frame embed object applet video audio")

# Where pages keep the address of an image, the real one first: a lazy `src` is a placeholder.
IMAGE_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url", "src")
IMAGE_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
