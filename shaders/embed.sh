#!/bin/sh
# Prints a C file that holds the given shader files, named by their paths below shaders/.
set -eu

echo '#include "gpu/shader_files.h"'
echo 'const shader_file shader_files[] = {'
for file in "$@"; do
    echo "    {\"${file#shaders/}\","
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/     "&\\n"/' "$file"
    echo '    },'
done
echo '    {0, 0},'
echo '};'
echo '_Static_assert(sizeof shader_files / sizeof *shader_files < MOST_SHADER_FILES, "too many shaders");'
