BUILD ?= build
LIBRARIES := libcjson libpng libisal nettle libmicrohttpd stb OpenEXR
CFLAGS ?= -O2 -g
GLISK_CPPFLAGS := -D_GNU_SOURCE -Iinclude -Irenderer -isystem $(BUILD)/glad/include \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
GLISK_CFLAGS := -std=c11 -Wall -Wextra -pthread
LDLIBS += $(shell pkg-config --libs $(LIBRARIES)) -lm -pthread

SHADERS := $(sort $(wildcard shaders/*/*))
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard renderer/*.c renderer/*/*.c)) \
	$(BUILD)/glad/src/gl.o $(BUILD)/glad/src/egl.o $(BUILD)/shaders.o
EGL_EXTENSIONS := EGL_EXT_device_base,EGL_EXT_device_enumeration,EGL_EXT_device_query,EGL_EXT_platform_base,EGL_EXT_platform_device

$(BUILD)/libglisk.a: $(LIBRARY_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/glad/src/gl.c $(BUILD)/glad/src/egl.c &:
	/usr/bin/python3 -m glad --reproducible --quiet --api gl:core=4.5,egl=1.5 --extensions $(EGL_EXTENSIONS) \
		--out-path $(BUILD)/glad c --loader

$(BUILD)/shaders.c: shaders/embed.sh $(SHADERS)
	@mkdir -p $(@D)
	sh shaders/embed.sh $(SHADERS) >$@

$(BUILD)/%.o: %.c | $(BUILD)/glad/src/gl.c
	@mkdir -p $(@D)
	$(CC) $(GLISK_CPPFLAGS) $(CPPFLAGS) $(GLISK_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%.o: $(BUILD)/%.c
	$(CC) $(GLISK_CPPFLAGS) $(CPPFLAGS) $(GLISK_CFLAGS) $(CFLAGS) -c $< -o $@

-include $(LIBRARY_OBJECTS:.o=.d)
