# Sourced inside a private mount namespace. Lays the unpacked packages of $DEBIAN over the machine's
# own folders, and sends every write to $WORK.
for folder in /usr /etc /opt /var/lib; do
    layer=$(mktemp -d -p "$WORK")
    mkdir "$layer/upper" "$layer/work"
    [ ! -d "$DEBIAN$folder" ] || cp -a "$DEBIAN$folder/." "$layer/upper"
    if [ $folder = /usr ]; then
        for merged in bin sbin lib; do
            [ ! -d "$DEBIAN/$merged" ] || cp -a "$DEBIAN/$merged" "$layer/upper"
        done
    elif [ $folder = /etc ]; then
        # In a container these are mounts of their own, which an overlay does not see.
        cp -L /etc/resolv.conf /etc/hosts "$layer/upper"
    fi
    mount -t overlay overlay -o "lowerdir=$folder,upperdir=$layer/upper,workdir=$layer/work" $folder
done
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /var/log
