#compdef webindex
if ((CURRENT == 2)); then
	compadd arcontrol exchange externurls hostmanage parse retrieve search update
else
	compadd -- ${(f)"$(${words[1]} ${words[2]} --complete-after ${words[3,CURRENT-1]} 2>/dev/null)"} || _files
fi
