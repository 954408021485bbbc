# A script: fills in the template INPUT as OUTPUT, where DIGEST stands for the
# contents of the files PLUGIN and FRONTEND.
cmake_minimum_required(VERSION 3.21)
file(SHA256 ${PLUGIN} plugin)
file(SHA256 ${FRONTEND} frontend)
string(SHA256 DIGEST ${plugin}${frontend})
file(REMOVE ${OUTPUT})
configure_file(${INPUT} ${OUTPUT} @ONLY)
