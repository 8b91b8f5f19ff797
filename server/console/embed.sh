#!/bin/sh
# Prints a C file that holds the console as one page, and the policy that admits only its own style and script.
# Usage: embed.sh EXAMPLE.json...
set -eu
here=$(dirname "$0")

# A browser drops carriage returns before it hashes.
style=$(tr -d '\r' <"$here/console.css")
script=$(cd "$here" && cat locate.js service.js rewrite.js editor.js drafts.js curl.js stats.js legend.js viewer.js \
    orbit.js zip.js files.js uploads.js main.js | tr -d '\r')

allow() {
    printf "'sha256-%s'" "$(printf %s "$1" | sha256sum | cut -c -64 | tr a-f A-F | basenc -d --base16 | base64)"
}

example() {
    printf '<script type="application/json" data-example="%s">' "$(basename "$1" .json)"
    sed 's/</\\u003c/g' "$1"
    echo '</script>'
}

page() {
    while IFS= read -r line; do
        case $line in
        '<!-- style -->'*) printf '<style>%s</style>\n' "$style" ;;
        '<!-- examples -->'*) for file in "$@"; do example "$file"; done ;;
        '<!-- script -->'*) printf '<script type="module">%s</script>\n' "$script" ;;
        *) printf '%s\n' "$line" ;;
        esac
    done <"$here/console.html"
}

echo "const char CONSOLE_POLICY[] = \"default-src 'none'; script-src $(allow "$script"); style-src $(allow "$style"); \""
echo "    \"img-src blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \""
echo "    \"require-trusted-types-for 'script'\";"
echo 'const char CONSOLE_PAGE[] ='
page "$@" | tr -d '\r' | sed -e 's/[\\"?]/\\&/g' -e 's/.*/    "&\\n"/'
echo ';'
