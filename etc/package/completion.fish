complete -c webindex -n 'test (count (commandline -opc)) = 1' -f -a 'arcontrol exchange externurls hostmanage parse retrieve search update'
complete -c webindex -n 'test (count (commandline -opc)) -gt 1' -a '(set -l typed (commandline -opc); webindex $typed[2] --complete-after $typed[3..] 2>/dev/null)'
